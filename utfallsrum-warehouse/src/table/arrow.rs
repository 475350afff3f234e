//! Rows to Arrow's columns and back.

use std::sync::Arc;

use arrow_array::builder::{ListBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type, TimestampMicrosecondType};
use arrow_array::{
    Array, ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray, new_null_array,
};
use arrow_schema::{DataType, Field, TimeUnit};
use iceberg::Result;
use iceberg::arrow::schema_to_arrow_schema;
use iceberg::spec::Schema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::failure;

/// Lays `rows` out in the table's columns. A column that a later version added is left null.
pub(super) fn to_batch(schema: &Schema, rows: &[impl Serialize]) -> Result<RecordBatch> {
    let rows = rows.iter().map(serde_json::to_value);
    let rows = rows.collect::<serde_json::Result<Vec<_>>>()?;
    let schema = Arc::new(schema_to_arrow_schema(schema)?);
    let columns = schema.fields().iter().map(|field| column(field, &rows));
    Ok(RecordBatch::try_new(schema.clone(), columns.collect())?)
}

fn column(field: &Field, rows: &[Value]) -> ArrayRef {
    let cells = rows.iter().map(|row| &row[field.name()]);
    match field.data_type() {
        DataType::Utf8 => Arc::new(StringArray::from_iter(cells.map(Value::as_str))),
        DataType::Int64 => Arc::new(Int64Array::from_iter(cells.map(Value::as_i64))),
        DataType::Float64 => Arc::new(Float64Array::from_iter(cells.map(Value::as_f64))),
        DataType::Boolean => Arc::new(BooleanArray::from_iter(cells.map(Value::as_bool))),
        DataType::Timestamp(TimeUnit::Microsecond, zone) => {
            let times = TimestampMicrosecondArray::from_iter(cells.map(Value::as_i64));
            Arc::new(times.with_timezone_opt(zone.clone()))
        }
        DataType::List(item) if item.data_type() == &DataType::Utf8 => {
            let mut lists = ListBuilder::new(StringBuilder::new()).with_field(item.clone());
            lists.extend(cells.map(|cell| Some(cell.as_array()?.iter().map(Value::as_str))));
            Arc::new(lists.finish())
        }
        other => new_null_array(other, rows.len()),
    }
}

/// The rows of a batch. A null reads like a column that the table lacks.
pub(super) fn from_batch<Row: DeserializeOwned>(batch: &RecordBatch) -> Result<Vec<Row>> {
    let fields = batch.schema_ref().fields();
    let row = |index| {
        let mut cells = Map::new();
        for (field, column) in fields.iter().zip(batch.columns()) {
            if column.is_valid(index) {
                cells.insert(field.name().clone(), cell(column, index)?);
            }
        }
        serde_json::from_value(cells.into())
            .map_err(|error| failure(format!("a stored row is not valid: {error}")))
    };
    (0..batch.num_rows()).map(row).collect()
}

fn cell(column: &dyn Array, index: usize) -> Result<Value> {
    Ok(match column.data_type() {
        DataType::Utf8 => column.as_string::<i32>().value(index).into(),
        DataType::Int64 => column.as_primitive::<Int64Type>().value(index).into(),
        DataType::Float64 => column.as_primitive::<Float64Type>().value(index).into(),
        DataType::Boolean => column.as_boolean().value(index).into(),
        DataType::Timestamp(TimeUnit::Microsecond, _) => {
            let times = column.as_primitive::<TimestampMicrosecondType>();
            times.value(index).into()
        }
        DataType::List(_) => {
            let items = column.as_list::<i32>().value(index);
            let cells = (0..items.len()).map(|index| cell(&items, index));
            cells.collect::<Result<_>>()?
        }
        other => return Err(failure(format!("a column has the wrong type, {other}"))),
    })
}
