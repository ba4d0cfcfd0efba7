//! The DynamoDB table in which the engine keeps locks and the digests of states.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Aws, Service};
use crate::Error;
use crate::error::tolerate;
use crate::http::Request;

/// Its items have the key `LockID`, and strings for fields.
pub struct LockTable<'a> {
    aws: &'a Aws,
    name: &'a str,
}

pub struct TableStatus {
    pub is_active: bool,
    /// With a key in KMS. DynamoDB encrypts every other table with a key of its own.
    pub is_encrypted: bool,
}

impl Aws {
    pub fn lock_table<'a>(&'a self, name: &'a str) -> LockTable<'a> {
        LockTable { aws: self, name }
    }
}

impl LockTable<'_> {
    pub fn get(&self, id: &str, field: &str) -> Result<Option<String>, Error> {
        let answer = self.call("GetItem", json!({ "Key": key(id), "ConsistentRead": true }))?;
        Ok(answer["Item"][field]["S"].as_str().map(str::to_owned))
    }

    pub fn put(&self, id: &str, field: &str, value: &str) -> Result<(), Error> {
        self.call("PutItem", json!({ "Item": item(id, field, value) })).map(drop)
    }

    /// Writes the item unless there is one, and tells whether it did.
    pub fn create(&self, id: &str, field: &str, value: &str) -> Result<bool, Error> {
        let input = json!({ "Item": item(id, field, value), "ConditionExpression": "attribute_not_exists(LockID)" });
        Ok(tolerate(self.call("PutItem", input), "ConditionalCheckFailedException")?.is_some())
    }

    pub fn delete(&self, id: &str) -> Result<(), Error> {
        self.call("DeleteItem", json!({ "Key": key(id) })).map(drop)
    }

    /// `None` when there is no such table.
    pub fn status(&self) -> Result<Option<TableStatus>, Error> {
        let answer = tolerate(self.call("DescribeTable", json!({})), "ResourceNotFoundException")?;
        Ok(answer.map(|answer| TableStatus {
            is_active: answer["Table"]["TableStatus"] == "ACTIVE",
            is_encrypted: answer["Table"]["SSEDescription"]["Status"] == "ENABLED",
        }))
    }

    /// Starts to create it, unless another process has.
    pub fn create_table(&self, tags: &BTreeMap<String, String>, encrypt: bool) -> Result<(), Error> {
        let mut input = json!({
            "BillingMode": "PAY_PER_REQUEST",
            "AttributeDefinitions": [{ "AttributeName": "LockID", "AttributeType": "S" }],
            "KeySchema": [{ "AttributeName": "LockID", "KeyType": "HASH" }],
        });
        if !tags.is_empty() {
            input["Tags"] = tags.iter().map(|(key, value)| json!({ "Key": key, "Value": value })).collect();
        }
        if encrypt {
            input["SSESpecification"] = kms();
        }
        tolerate(self.call("CreateTable", input), "ResourceInUseException").map(drop)
    }

    /// Starts to encrypt it with a key in KMS.
    pub fn encrypt(&self) -> Result<(), Error> {
        let input = json!({ "SSESpecification": kms() });
        tolerate(self.call("UpdateTable", input), "ResourceInUseException").map(drop)
    }

    fn call(&self, action: &str, mut input: Value) -> Result<Value, Error> {
        input["TableName"] = self.name.into();
        let request = Request::new("POST", self.aws.endpoint(Service::DynamoDb)? + "/")
            .header("x-amz-target", format!("DynamoDB_20120810.{action}"))
            .body("application/x-amz-json-1.0", input.to_string());
        self.aws.call(Service::DynamoDb, request)?.json()
    }
}

fn key(id: &str) -> Value {
    json!({ "LockID": { "S": id } })
}

fn item(id: &str, field: &str, value: &str) -> Value {
    json!({ "LockID": { "S": id }, field: { "S": value } })
}

fn kms() -> Value {
    json!({ "Enabled": true, "SSEType": "KMS" })
}
