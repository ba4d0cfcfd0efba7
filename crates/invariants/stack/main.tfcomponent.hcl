required_providers {
  cloud = { source = "acme/cloud", version = "~> 1.0" }
}

provider "cloud" "main" {}

component "app" {
  source    = "./app"
  providers = { cloud = provider.cloud.main }
}
