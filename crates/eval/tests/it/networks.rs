use terrane_eval::functions::Dialect;

use crate::support::{check, check_in};

#[test]
fn networks_are_divided() {
    check(
        r#"
        [cidrhost("010.1.2.3/16", 258), cidrhost("10.0.0.0/24", -1)] ==> ["10.1.1.2", "10.0.0.255"]
        [cidrhost("fd00::/64", 4294967296), cidrhost("::/0", -1)] ==> ["fd00::1:0:0", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"]
        cidrhost("10.0.0.0/24", 256) ==> error at `256`
        cidrhost("10.0.0.0/24", -257) ==> error at `-257`
        cidrhost("10.0.0/24", 1) ==> error at `"10.0.0/24"`
        [cidrnetmask("10.0.0.0/12"), cidrnetmask("0.0.0.0/0")] ==> ["255.240.0.0", "0.0.0.0"]
        cidrnetmask("fd00::/16") ==> error at `"fd00::/16"`
        [cidrsubnet("10.0.0.0/16", 4, 15), cidrsubnet("fd00::/56", 8, 255)] ==> ["10.0.240.0/20", "fd00:0:0:ff::/64"]
        cidrsubnet("10.0.0.0/16", 4, 16) ==> error at `16`
        cidrsubnet("10.0.0.0/16", 4, -1) ==> error at `-1`
        cidrsubnet("10.0.0.0/16", 17, 0) ==> error at `17`
        cidrsubnets("10.0.0.0/16", 8, 4, 8) ==> list(string)["10.0.0.0/24", "10.0.16.0/20", "10.0.32.0/24"]
        cidrsubnets("255.255.255.0/24", 1, 1, 2) ==> error at `2`
        [for other in ["10.0.0.1", "10.0.0.0/7", "11.0.0.0"] : cidrcontains("10.0.0.0/8", other)] ==> [true, false, false]
        can(cidrcontains("10.0.0.0/8", "fd00::1")) ==> false
        "#,
    );
    check_in(Dialect::Terragrunt, r#"cidrnetmask("fd00::/16") ==> "ffff::""#);
}
