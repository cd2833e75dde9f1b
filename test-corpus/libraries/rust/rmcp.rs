use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolRequestParams;
use rmcp::{tool, tool_router};
use rusqlite::Connection;

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Search {
    text: String,
    limit: u32,
}

pub struct Notes {
    db: Connection,
}

#[tool_router]
impl Notes {
    #[tool(description = "Searches the notes")]
    fn search(&self, Parameters(search): Parameters<Search>) {
        self.db.prepare(&format!("SELECT id FROM notes WHERE body LIKE '%{}%'", search.text)); // expect: error
        self.db.prepare(&format!("SELECT id FROM notes LIMIT {}", search.limit)); // expect: ok
    }

    fn count(&self, request: CallToolRequestParams) {
        let arguments = request.arguments.unwrap();
        self.db.prepare(&format!("SELECT count(*) FROM {}", arguments["table"].as_str().unwrap())); // expect: error
    }
}
