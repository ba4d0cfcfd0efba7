terraform {
  required_version = ">= 1.4"
}

module "network" {
  source = "../../modules/network"

  environment = "production"
  cidr        = "10.2.0.0/16"
  zones       = ["a"]
}

resource "terraform_data" "postgres" {
  input = {
    name       = "production-database"
    host       = cidrhost(module.network.subnets[0], 10)
    storage_gb = 500
  }
}
