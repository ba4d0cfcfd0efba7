#![cfg(test)]

mod glob;
mod regex;
