include "root" {
  path = find_in_parent_folders("root.hcl")
}

include "app" {
  path = find_in_parent_folders("shared/app.hcl")
}

inputs = {
  replicas = 1
}
