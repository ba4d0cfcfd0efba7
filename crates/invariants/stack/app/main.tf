terraform {
  required_providers {
    cloud = { source = "acme/cloud" }
  }
}

resource "cloud_box" "one" {}
resource "cloud_box" "counted" { count = 2 }
resource "cloud_box" "keyed" { for_each = {} }
