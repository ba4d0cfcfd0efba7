include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../../modules//database"
}

dependency "network" {
  config_path = "../network"

  mock_outputs_allowed_terraform_commands = ["init", "validate", "plan"]
  mock_outputs = {
    subnets = ["192.0.2.0/24"]
  }
}

inputs = {
  subnet     = dependency.network.outputs.subnets[0]
  storage_gb = 500
}
