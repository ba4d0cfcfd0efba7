terraform {
  source = "${get_parent_terragrunt_dir()}/../../modules//app"
}

dependency "network" {
  config_path = "../network"

  mock_outputs_allowed_terraform_commands = ["init", "validate", "plan"]
  mock_outputs = {
    subnets = ["192.0.2.0/24"]
  }
}

dependency "database" {
  config_path = "../database"

  mock_outputs_allowed_terraform_commands = ["init", "validate", "plan"]
  mock_outputs = {
    address = "192.0.2.10:5432"
  }
}

inputs = {
  subnets          = dependency.network.outputs.subnets
  database_address = dependency.database.outputs.address
}
