use rusqlite::Connection;
use tonic::{Request, Response, Status};

use crate::proto::{FindItem, shop_server::Shop};

pub struct Service {
    db: Connection,
}

#[tonic::async_trait]
impl Shop for Service {
    async fn find_item(&self, request: Request<FindItem>) -> Result<Response<()>, Status> {
        let message = request.into_inner();
        self.db.prepare(&format!("SELECT id FROM items WHERE name = '{}'", message.name)); // expect: error
        self.db.execute("INSERT INTO searches VALUES (?1)", [message.name]); // expect: ok
        Ok(Response::new(()))
    }
}
