//! The words of SQL.

/// Whether literal text holds a SQL word or a comparison, in any letter case.
pub fn holds_sql_word(text: &str) -> bool {
    text.bytes().any(|byte| matches!(byte, b'=' | b'<' | b'>'))
        || text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| word.len() > 1)
            .any(|word| {
                let word = Upper::of(word);
                is_reserved(&word) || is_sql_function(&word) || is_command(&word)
            })
}

/// A word in capitals, for matching against keywords. Empty if it is longer than any of them.
#[derive(Clone, Copy, Debug)]
pub struct Upper {
    bytes: [u8; 32],
    length: usize,
}

impl Upper {
    pub fn of(word: &str) -> Self {
        let mut bytes = [0; 32];
        let length = bytes.get_mut(..word.len()).map_or(0, |bytes| {
            bytes.copy_from_slice(word.as_bytes());
            bytes.make_ascii_uppercase();
            word.len()
        });
        Self { bytes, length }
    }
}

impl std::ops::Deref for Upper {
    type Target = str;

    fn deref(&self) -> &str {
        std::str::from_utf8(&self.bytes[..self.length]).unwrap_or_default()
    }
}

/// Whether a word in capitals shapes a query, so that it is not read as a name.
#[rustfmt::skip]
pub fn is_reserved(word: &str) -> bool {
    matches!(
        word,
        "AND" | "AS" | "ASC" | "BETWEEN" | "BY" | "CASE" | "COLLATE" | "CROSS" | "DELETE" | "DESC"
            | "DISTINCT" | "ELSE" | "END" | "ESCAPE" | "EXCEPT" | "EXISTS" | "FETCH" | "FOR"
            | "FROM" | "FULL" | "GLOB" | "GROUP" | "HAVING" | "ILIKE" | "IN" | "INNER" | "INSERT"
            | "INTERSECT" | "INTO" | "IS" | "JOIN" | "LEFT" | "LIKE" | "LIMIT" | "NATURAL" | "NOT"
            | "NULL" | "OFFSET" | "ON" | "OR" | "ORDER" | "OUTER" | "PREWHERE" | "QUALIFY"
            | "REGEXP" | "RETURNING" | "RIGHT" | "RLIKE" | "SELECT" | "SET" | "THEN" | "UNION"
            | "UPDATE" | "USING" | "VALUES" | "WHEN" | "WHERE" | "WITH"
    )
}

#[rustfmt::skip]
fn is_command(word: &str) -> bool {
    matches!(
        word,
        "ALTER" | "ANALYZE" | "ATTACH" | "BEGIN" | "CALL" | "COLUMN" | "COMMENT" | "COMMIT"
            | "CONSTRAINT" | "COPY" | "CREATE" | "DATABASE" | "DEALLOCATE" | "DECLARE" | "DEFAULT"
            | "DESCRIBE" | "DETACH" | "DROP" | "EXEC" | "EXECUTE" | "EXPLAIN" | "GRANT" | "INDEX"
            | "INTERVAL" | "KILL" | "LISTEN" | "LOCK" | "MATCH" | "MERGE" | "NOTIFY" | "OPTIMIZE"
            | "PARTITION" | "PRAGMA" | "PREPARE" | "REFERENCES" | "REFRESH" | "REINDEX" | "RELEASE"
            | "RENAME" | "REVOKE" | "ROLLBACK" | "SAVEPOINT" | "SCHEMA" | "SHOW" | "TABLE"
            | "TRUNCATE" | "UNLISTEN" | "UNLOAD" | "USE" | "VACUUM" | "VIEW"
    )
}

/// Whether a word in capitals names a function that SQL has and general languages do not.
#[rustfmt::skip]
pub fn is_sql_function(word: &str) -> bool {
    const FAMILIES: [&str; 9] = [
        "JSON_", "JSONB_", "JSONEXTRACT", "REGEXP_", "ST_", "PG_", "TS_", "ARRAY_", "PERCENTILE_",
    ];
    const GENERAL: [&str; 6] = [
        "JSON_LOADS", "JSON_DUMPS", "JSON_ENCODE", "JSON_DECODE", "ARRAY_EQUAL", "ARRAY_SPLIT",
    ];
    matches!(
        word,
        "CAST" | "COALESCE" | "CONCAT_WS" | "CONVERT_TZ" | "DATEADD" | "DATEDIFF" | "DATE_ADD"
            | "DATE_FORMAT" | "DATE_PART" | "DATE_SUB" | "DATE_TRUNC" | "FIND_IN_SET"
            | "FROM_UNIXTIME" | "GET_JSON_OBJECT" | "GROUP_CONCAT" | "IFNULL" | "INSTR"
            | "JULIANDAY" | "NEXTVAL" | "NULLIF" | "NVL" | "PLAINTO_TSQUERY" | "ROW_NUMBER"
            | "SAFE_CAST" | "SETVAL" | "SPLIT_PART" | "STRING_AGG" | "STR_TO_DATE"
            | "TIMESTAMP_TRUNC" | "TIME_BUCKET" | "TO_CHAR" | "TO_DATE" | "TO_TIMESTAMP"
            | "TO_TSQUERY" | "TO_TSVECTOR" | "TRY_CAST" | "UNNEST" | "WEBSEARCH_TO_TSQUERY"
    ) || (FAMILIES.iter().any(|family| word.starts_with(family)) && !GENERAL.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::holds_sql_word;

    #[test]
    fn finds_words_and_comparisons() {
        for text in [" order BY ", "a = '", "json_extract(d, '$.", "PRAGMA "] {
            assert!(holds_sql_word(text), "{text}");
        }
        for text in ["'", "%", ", ", "orders_", "selected", "é", ""] {
            assert!(!holds_sql_word(text), "{text}");
        }
    }
}
