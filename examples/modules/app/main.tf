terraform {
  required_version = ">= 1.4"
}

variable "environment" {
  type = string
}

variable "subnets" {
  type = list(string)
}

variable "database_address" {
  type = string
}

variable "replicas" {
  type = number
}

resource "terraform_data" "server" {
  count = var.replicas

  input = {
    name     = "${var.environment}-app-${count.index}"
    host     = cidrhost(element(var.subnets, count.index), 100 + count.index)
    database = var.database_address
  }
}

output "servers" {
  value = { for server in terraform_data.server : server.output.name => server.output.host }
}
