//! Another engine: the Iceberg library with its stock storage, which takes each path literally.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use futures::TryStreamExt;
use iceberg::io::LocalFsStorageFactory;
use iceberg::spec::Schema;
use iceberg::table::Table;
use iceberg::transaction::{ApplyTransactionAction, Transaction};
use iceberg::writer::file_writer::{FileWriter, FileWriterBuilder, ParquetWriterBuilder};
use iceberg::{Catalog, CatalogBuilder, NamespaceIdent, TableCreation, TableIdent};
use iceberg_catalog_sql::{SqlBindStyle, SqlCatalog, SqlCatalogBuilder};
use tokio::runtime::Runtime;

pub struct Engine {
    catalog: SqlCatalog,
    runtime: Runtime,
}

impl Engine {
    pub fn open(folder: &Path) -> Self {
        let (runtime, folder) = (Runtime::new().unwrap(), folder.display());
        let catalog = SqlCatalogBuilder::default()
            .uri(format!("sqlite:{folder}/catalog.db?mode=rwc"))
            .warehouse_location(format!("file://{folder}"))
            .sql_bind_style(SqlBindStyle::QMark)
            .with_storage_factory(Arc::new(LocalFsStorageFactory))
            .load("utfallsrum", HashMap::new());
        let catalog = runtime.block_on(catalog).unwrap();
        Self { catalog, runtime }
    }

    pub fn table(&self, name: &str) -> Table {
        let name = TableIdent::from_strs(["utfallsrum", name]).unwrap();
        let table = self.catalog.load_table(&name);
        self.runtime.block_on(table).unwrap()
    }

    pub fn create(&self, name: &str, schema: Schema) {
        let namespace = NamespaceIdent::new("utfallsrum".into());
        let table = TableCreation::builder().name(name.into()).schema(schema);
        self.runtime.block_on(async {
            let catalog = &self.catalog;
            (catalog.create_namespace(&namespace, HashMap::new()).await).unwrap();
            (catalog.create_table(&namespace, table.build()).await).unwrap();
        });
    }

    pub fn commit(&self, transaction: Transaction) {
        let commit = transaction.commit(&self.catalog);
        self.runtime.block_on(commit).unwrap();
    }

    /// Appends to a table that is not partitioned.
    pub fn append(&self, name: &str, rows: &RecordBatch) {
        let table = self.table(name);
        let metadata = table.metadata();
        let path = format!("{}/data/other.parquet", metadata.location());
        let builder =
            ParquetWriterBuilder::new(Default::default(), metadata.current_schema().clone());
        let files = self.runtime.block_on(async {
            let output = table.file_io().new_output(path).unwrap();
            let mut writer = builder.build(output).await.unwrap();
            writer.write(rows).await.unwrap();
            writer.close().await.unwrap()
        });
        let files = files.into_iter().map(|file| file.build().unwrap());
        let transaction = Transaction::new(&table);
        let append = transaction.fast_append().add_data_files(files);
        self.commit(append.apply(transaction).unwrap());
    }

    pub fn read(&self, name: &str) -> Vec<RecordBatch> {
        let scan = self.table(name).scan().build().unwrap();
        let batches = async { scan.to_arrow().await?.try_collect().await };
        self.runtime.block_on(batches).unwrap()
    }

    pub fn count(&self, name: &str) -> usize {
        self.read(name).iter().map(RecordBatch::num_rows).sum()
    }
}
