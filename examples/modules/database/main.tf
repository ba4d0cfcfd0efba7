terraform {
  required_version = ">= 1.4"
}

variable "environment" {
  type = string
}

variable "subnet" {
  type = string
}

variable "storage_gb" {
  type = number
}

resource "terraform_data" "database" {
  input = {
    name       = "${var.environment}-database"
    host       = cidrhost(var.subnet, 10)
    storage_gb = var.storage_gb
  }
}

output "address" {
  value = "${terraform_data.database.output.host}:5432"
}
