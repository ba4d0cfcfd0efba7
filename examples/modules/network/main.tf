terraform {
  required_version = ">= 1.4"
}

variable "environment" {
  type = string
}

variable "cidr" {
  type = string
}

variable "zones" {
  type = list(string)
}

resource "terraform_data" "subnet" {
  count = length(var.zones)

  input = {
    name = "${var.environment}-${var.zones[count.index]}"
    cidr = cidrsubnet(var.cidr, 8, count.index)
  }
}

output "subnets" {
  value = terraform_data.subnet[*].output.cidr
}
