required_providers {
  terraform = { source = "terraform.io/builtin/terraform" }
}

provider "terraform" "main" {}

component "network" {
  source    = "../modules/network"
  providers = { terraform = provider.terraform.main }

  inputs = {
    environment = "production"
    cidr        = "10.2.0.0/16"
    zones       = ["a"]
  }
}

component "database" {
  source    = "../modules/database"
  providers = { terraform = provider.terraform.main }

  inputs = {
    environment = "production"
    subnet      = component.network.subnets[0]
    storage_gb  = 500
  }
}
