mod store;
pub mod tables;

pub use store::Store;
