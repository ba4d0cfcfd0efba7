use std::fmt;
use std::net::{Ipv4Addr, Ipv6Addr};

use value::Number;

use super::{Context, Dialect};
use crate::function::{Error, Rest, Result};

crate::functions! {
    pub(super) static FUNCTIONS for Context<'_>;

    /// Tells whether the network `prefix` holds `other`, an address or a network of the same family.
    fn cidrcontains(prefix: &str, other: &str) -> Result<bool> {
        let outer = network(prefix)?;
        let inner = Network::address(other).or_else(|| Network::parse(other));
        let inner = inner.ok_or_else(|| Error::argument(1, format!("{other:?} is no IP address or network")))?;
        let (outer, inner) = (outer.unmapped(), inner.unmapped());
        if outer.bits != inner.bits {
            return Err(Error::new("one is IPv4 and the other IPv6"));
        }
        Ok(outer.first <= inner.first && inner.last() <= outer.last())
    }

    /// The address with this number in the network `prefix`. A negative number counts from the end.
    fn cidrhost(prefix: &str, number: &Number) -> Result<String> {
        let network = network(prefix)?;
        let address = match magnitude(number) {
            Some(back @ 1..) if number.is_sign_negative() => network.last().checked_sub(back - 1),
            forward => forward.and_then(|forward| network.first.checked_add(forward)),
        };
        let address = address.filter(|address| (network.first..=network.last()).contains(address));
        Ok(network.show(address.ok_or_else(|| Error::argument(1, format!("{network} has no host {number}")))?))
    }

    /// The mask of an IPv4 network, such as `255.255.0.0` for a `/16`.
    fn cidrnetmask(&context, prefix: &str) -> Result<String> {
        let network = network(prefix)?;
        if network.unmapped().bits != 32 && context.dialect == Dialect::OpenTofu {
            return Err(Error::argument(0, "only an IPv4 network has a mask"));
        }
        Ok(network.show(!network.host_mask()))
    }

    /// The subnet with this number, when `prefix` is lengthened by `new_bits`.
    fn cidrsubnet(prefix: &str, new_bits: i64, number: &Number) -> Result<String> {
        let network = network(prefix)?;
        let subnet = network.lengthened(new_bits, 1)?;
        let fits = |index: &u128| *index == 0 || (!number.is_sign_negative() && i64::from(index.ilog2()) < new_bits);
        let missing = || Error::argument(2, format!("{new_bits} new bits give no subnet {number}"));
        let index = magnitude(number).filter(fits).ok_or_else(missing)?;
        Ok(Network { first: network.first | index.unbounded_shl(subnet.bits - subnet.length), ..subnet }.to_string())
    }

    /// Lays out one subnet of `prefix` after another, each longer than it by its `new_bits`.
    fn cidrsubnets(prefix: &str, new_bits: Rest<i64>) -> Result<Vec<String>> {
        let network = network(prefix)?;
        let mut free = Some(network.first);
        let allocate = |(index, &new_bits): (usize, &i64)| {
            if !(1..=32).contains(&new_bits) {
                return Err(Error::argument(index, "it must be from 1 to 32"));
            }
            let mut subnet = network.lengthened(new_bits, index)?;
            let first = free.and_then(|free| free.checked_next_multiple_of(subnet.host_mask() + 1));
            let full = || Error::argument(index, format!("{network} has no room left for a /{}", subnet.length));
            subnet.first = first.filter(|&first| first <= network.last()).ok_or_else(full)?;
            free = subnet.last().checked_add(1);
            Ok(subnet.to_string())
        };
        (1..).zip(new_bits.iter()).map(allocate).collect()
    }
}

fn network(prefix: &str) -> Result<Network> {
    Network::parse(prefix)
        .ok_or_else(|| Error::argument(0, format!("{prefix:?} is not a network such as \"10.0.0.0/16\"")))
}

/// The absolute value of a whole number that fits.
fn magnitude(number: &Number) -> Option<u128> {
    u128::from_str_radix(&number.digits_in_radix(16)?, 16).ok()
}

#[derive(Clone, Copy)]
struct Network {
    first: u128,
    /// The length of the prefix.
    length: u32,
    /// The length of an address: 32 or 128.
    bits: u32,
}

impl Network {
    /// Bits beyond the prefix are dropped.
    fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let address = Self::address(address)?;
        let network = Self { length: decimal(length).filter(|&length| length <= address.bits)?, ..address };
        Some(Self { first: network.first & !network.host_mask(), ..network })
    }

    /// A network of one address. An octet may have leading zeros, and is decimal even so.
    fn address(text: &str) -> Option<Self> {
        if text.contains(':') {
            return Some(Self { first: text.parse::<Ipv6Addr>().ok()?.into(), length: 128, bits: 128 });
        }
        let octets: Option<Vec<u8>> = text.split('.').map(|octet| decimal(octet)?.try_into().ok()).collect();
        Some(Self { first: u32::from_be_bytes(octets?.try_into().ok()?).into(), length: 32, bits: 32 })
    }

    /// The IPv4 network, for one within `::ffff:0:0/96`.
    fn unmapped(self) -> Self {
        match Ipv6Addr::from(self.first).to_ipv4_mapped() {
            Some(address) => Self { first: address.to_bits().into(), length: self.length.saturating_sub(96), bits: 32 },
            None => self,
        }
    }

    /// `index` is that of the argument that gave `new_bits`.
    fn lengthened(self, new_bits: i64, index: usize) -> Result<Self> {
        let length =
            u32::try_from(new_bits.saturating_add(self.length.into())).ok().filter(|&length| length <= self.bits);
        let length =
            length.ok_or_else(|| Error::argument(index, format!("{self} cannot take {new_bits} more bits")))?;
        Ok(Self { length, ..self })
    }

    fn host_mask(self) -> u128 {
        !u128::MAX.unbounded_shl(self.bits - self.length)
    }

    fn last(self) -> u128 {
        self.first | self.host_mask()
    }

    /// Writes an address of this network's family.
    fn show(self, address: u128) -> String {
        match self.bits {
            32 => Ipv4Addr::from(address as u32).to_string(),
            _ => Ipv6Addr::from(address).to_canonical().to_string(),
        }
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.show(self.first), self.unmapped().length)
    }
}

fn decimal(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
