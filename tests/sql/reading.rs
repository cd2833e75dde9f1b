//! What reads as SQL, and what does not.

use sqlsieve::reconstruct::{Reading, reading};

use crate::notation::template;

fn check(expected: Reading, lines: &str) {
    let texts = lines.lines().map(str::trim).filter(|line| !line.is_empty());
    let wrong: Vec<_> = texts
        .filter(|text| reading(&template(text)) != expected)
        .collect();
    assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
}

#[test]
fn statements() {
    check(
        Reading::Statement,
        r#"
        SELECT {} FROM {}
        SELECT {}
        select {} from {}
        select a, b from t where c = '{}' order by a desc limit 5
        Select * From users Where id = {}
        SELECT a.x FROM a LEFT JOIN b ON a.id = b.id {} GROUP BY 1 {}
        SELECT count(*) FROM ({}) AS q;
        WITH q AS (SELECT 1) SELECT * FROM q WHERE {}
        INSERT INTO guests(nickname)VALUES('{}')
        insert into {} values ({})
        INSERT OR REPLACE INTO {} ({}) VALUES ({}) ON CONFLICT (a) DO NOTHING
        UPDATE {} SET {} WHERE id = ?
        update t set a = {} where b = %s
        DELETE FROM {}
        delete from {} where a = {}
        CREATE TABLE IF NOT EXISTS {} (id INTEGER PRIMARY KEY)
        create table {} (id int)
        drop table if exists {}
        ALTER TABLE {} ADD COLUMN {} {}
        DROP INDEX {}
        PRAGMA table_info({})
        SAVEPOINT {}
        TRUNCATE {}
        SHOW TABLES LIKE '{}'
        GRANT SELECT ON {} TO {}
        COPY {} FROM STDIN
        DELETE FROM {} WHERE
        insert into {} {}
        LOAD DATA LOCAL INFILE '{}' INTO TABLE {}
        SET search_path TO {}
        "#,
    );
}

#[test]
fn clauses() {
    check(
        Reading::Clauses,
        r#"
        json_extract(d, '$.{}') = ?
        JSON_EXTRACT({}, '$.{}')
        "{}" ILIKE '%{}%'
        {} like '%{}%'
        WHERE a = {}
        where a = '{}'
        AND {} = {}
        and a = '{}'
        {} = ?
        {} = %s
        name = '{}'
        {} IN ({})
        {} IS NOT NULL
        {} BETWEEN {} AND {}
        ORDER BY {} {}
        order by {}
        LIMIT {}
        LIKE '%{}%'
        where {}
        {} {} '{}'
        data::jsonb ? '{}'
        data->>'a' ~* '{}'
        now() - INTERVAL '{} days'
        {} DESC
        metadata->>'{}' = {}
        CAST({} AS {})
        COUNT({})
        ({})::jsonb
        LEFT JOIN {} ON a.id = {}
        CASE WHEN {} THEN 1 ELSE 0 END
        "#,
    );
}

#[test]
fn other_text() {
    check(
        Reading::Other,
        r#"
        {}
        Select another seat from cabin {} and try again
        Select a file from {}
        select one from {}
        Select {} from the list
        Update {} failed
        update {}
        Update {} set to {}
        Delete {}
        Delete from {} failed: {}
        Could not delete from the waiting list for {}
        Create table {}
        create user {} failed
        CREATE TABLE {} failed with the error {}
        Insert {} into {}
        with {} as f:
        from {} import {}
        FROM python:{}
        DELETE {}
        DELETE /items/{}
        GET {} HTTP/1.1
        https://example.com/?q={}&limit={}
        git checkout {} && make
        <a href='{}'>{}</a>
        Foo(name='{}')
        Foo(name='{}', size='{}')
        name='{}'
        {}={}
        {} = {}
        {} == '{}'
        {} in {}
        {} is not {}
        {} AND {}
        {} or {}
        {} -> {}
        {} is null or empty
        value {} not in {}
        limit {} exceeded
        it's {} where you are
        MATCH (n:{}) WHERE n.id = {} RETURN n
        SELECT ?s WHERE { ?s ?p {} }
        name eq '{}'
        max({}, 0)
        std::{}
        ssh {}@{}
        {}-{}-{} {}:{}:00
        ENV {} '{}'
        COPY {} /opt/app RUN make
        pragma(?!_({}))
        in {} seconds
        is {} ready
        "#,
    );
}
