//! Does with the a-tree crate what `streamhub match --stats` does, and prints the same object.
//!
//! Usage: a-tree-driver WORKLOAD_FOLDER PUBLICATIONS

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;

use a_tree::{ATree, AttributeDefinition, Event};
use cpu_time::ThreadTime;
use serde_json::{json, Value};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Whether each attribute that a filter names holds texts. a-tree must be told in advance.
type Schema = BTreeMap<String, bool>;

fn read_lines(path: &Path, limit: usize) -> Result<Vec<Value>> {
    let text = std::fs::read_to_string(path)?;
    text.lines().take(limit).map(|line| Ok(serde_json::from_str(line)?)).collect()
}

/// No workload has more than two decimals, and a-tree is faster on integers than on decimals.
fn hundredths(number: &Value) -> Result<i64> {
    Ok((number.as_f64().ok_or("expected a number")? * 100.0).round() as i64)
}

fn operand(value: &Value) -> Result<String> {
    Ok(match value {
        Value::String(_) => value.to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(operand).collect::<Result<Vec<_>>>()?.join(",")),
        _ => hundredths(value)?.to_string(),
    })
}

/// A subscription in a-tree's language. Its attributes join the schema.
fn translate(subscription: &Value, schema: &mut Schema) -> Result<String> {
    let predicates: Vec<(String, String, Value)> = serde_json::from_value(subscription["all"].clone())?;
    let mut clauses = Vec::new();
    for (attribute, relation, value) in predicates {
        let relation = relation.replace("!=", "<>").replace('_', " ");
        clauses.push(format!("{attribute} {relation} {}", operand(&value)?));
        schema.insert(attribute, value.is_string() || value[0].is_string());
    }
    Ok(clauses.join(" and "))
}

fn load(schema: &Schema, expressions: &[String]) -> Result<ATree<u32>> {
    let define = |(name, &is_text): (&String, &bool)| match is_text {
        true => AttributeDefinition::string(name),
        false => AttributeDefinition::integer(name),
    };
    let mut tree = ATree::new(&schema.iter().map(define).collect::<Vec<_>>()).map_err(|error| error.to_string())?;
    for (id, expression) in (0..).zip(expressions) {
        tree.insert(&id, expression).map_err(|error| error.to_string())?;
    }
    Ok(tree)
}

fn decode(tree: &ATree<u32>, schema: &Schema, publication: &Value) -> Result<Event> {
    let mut event = tree.make_event();
    for name in schema.keys() {
        match &publication[name] {
            Value::Null => {}
            Value::String(text) => event.with_string(name, text)?,
            number => event.with_integer(name, hundredths(number)?)?,
        }
    }
    Ok(event.build()?)
}

fn count_matches(tree: &ATree<u32>, events: &[Event]) -> Result<usize> {
    events.iter().map(|event| Ok(tree.search(event).map_err(|error| error.to_string())?.matches().len())).sum()
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, folder, publications] = arguments.as_slice() else {
        return Err("usage: a-tree-driver WORKLOAD_FOLDER PUBLICATIONS".into());
    };
    let folder = Path::new(folder);

    let mut schema = Schema::new();
    let expressions = read_lines(&folder.join("subscriptions.jsonl"), usize::MAX)?
        .iter()
        .map(|subscription| translate(subscription, &mut schema))
        .collect::<Result<Vec<_>>>()?;
    let loading = ThreadTime::now();
    let tree = load(&schema, &expressions)?;
    let load_seconds = loading.elapsed().as_secs_f64();

    let events = read_lines(&folder.join("publications.jsonl"), publications.parse()?)?
        .iter()
        .map(|publication| decode(&tree, &schema, publication))
        .collect::<Result<Vec<_>>>()?;
    count_matches(&tree, &events[..events.len() / 10])?; // warms the caches
    let matching = ThreadTime::now();
    let matches = count_matches(&tree, &events)?;
    let stats = json!({
        "match_cpu_seconds": matching.elapsed().as_secs_f64(),
        "load_seconds": load_seconds,
        "subscriptions": expressions.len(),
        "publications": events.len(),
        "matches": matches,
    });
    println!("{stats}");
    Ok(())
}
