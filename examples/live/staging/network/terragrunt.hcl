include "root" {
  path   = find_in_parent_folders("root.hcl")
  expose = true
}

terraform {
  source = "../../../modules//network"
}

inputs = {
  cidr  = include.root.locals.environment.cidr
  zones = include.root.locals.environment.zones
}
