import logging
import subprocess
import sys

import pytest

from agentguard.effects import effects_of


def effects(query):
    return effects_of("run_sql", {"query": query})


def changed(query):
    return [table for effect in effects(query) if effect.kind == "change" for table in effect.tables]


@pytest.mark.parametrize(
    "query",
    [
        "COPY pets (name) FROM '/tmp/p.csv' WITH (FORMAT csv)",
        "\\copy pets from 'p.csv' csv",
        "WITH old AS (SELECT id FROM vets) UPDATE pets SET age = 1 FROM old",
        "WITH gone AS (DELETE FROM pets RETURNING *) SELECT * FROM gone",
        "INSERT INTO pets SELECT * FROM vets ON CONFLICT (id) DO UPDATE SET age = 2",
        "DELETE p FROM `pets` p JOIN vets v ON v.id = p.vet",
        "REPLACE INTO pets VALUES (1)",
        "INSERT OR REPLACE INTO pets VALUES (?)",
        "UPDATE [pets] SET age = 1",
        "MERGE INTO pets USING vets ON pets.id = vets.id WHEN MATCHED THEN DELETE",
        "SELECT * INTO pets FROM vets",
        "CREATE TABLE pets (vet int REFERENCES vets (id))",
        "CREATE INDEX by_age ON pets (age)",
        "ALTER TABLE pets DROP COLUMN age",
        "BEGIN; SELECT ';'; TRUNCATE Pets; COMMIT",
        "/* tidy */ EXPLAIN ANALYZE DELETE FROM pets",
        "VACUUM FULL pets",
    ],
)
def test_a_statement_changes_only_its_target(query):
    assert changed(query) == ["pets"]
    assert not any(effect.unparsed for effect in effects(query))


@pytest.mark.parametrize(
    "query",
    [
        "COPY pets TO STDOUT",
        "EXPLAIN DELETE FROM pets",
        "SELECT 'drop table pets' FROM vets FOR UPDATE -- delete from pets",
        "SELECT TOP 5 * FROM [pets]",
        "SHOW CREATE TABLE pets",
        "PRAGMA table_info(pets)",
        "\\dt",
    ],
)
def test_reading_is_no_change(query):
    assert {effect.kind for effect in effects(query)} == {"read"}


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM pets WHERE name = 'Re",
        "DO $$ BEGIN DELETE FROM pets; END $$",
        "DELETE FROM pets WHERE " + "(" * 5000,
    ],
    ids=["cut", "block", "deep"],
)
def test_a_statement_that_does_not_parse_is_doubted_and_read_by_its_keywords(query):
    assert changed(query) == ["pets"]
    assert any(effect.unparsed for effect in effects(query))


def test_sqlglot_warns_only_its_other_users(caplog):
    import sqlglot

    with caplog.at_level(logging.DEBUG):
        effects("VACUUM pets; CALL tidy()")
        assert not caplog.records
        sqlglot.parse_one("VACUUM pets", read="postgres")
        assert caplog.records


def test_sqlglot_is_not_loaded_until_there_is_sql():
    code = (
        "import sys, agentguard.effects as e; e.effects_of('bash', {'command': 'ls'}); exit('sqlglot' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
