/*
 * The database's format. A released step is never edited: a change is a new step at the end. Numbers are
 * spelled out, as a released step must not follow an enum.
 */
#include "schema.h"

static const char first_tables[] =
	"CREATE TABLE box (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, project TEXT NOT NULL,"
	"  created INTEGER NOT NULL, home TEXT NOT NULL);"
	"CREATE TABLE option (box TEXT NOT NULL REFERENCES box ON DELETE CASCADE, setting TEXT NOT NULL);"
	"CREATE INDEX option_box ON option (box);"

	"CREATE TABLE layer (id TEXT PRIMARY KEY, unsynced_boot TEXT) WITHOUT ROWID;"
	"CREATE TABLE cache (path TEXT PRIMARY KEY, base TEXT NOT NULL REFERENCES layer,"
	"  delta TEXT REFERENCES layer) WITHOUT ROWID;"

	"CREATE TABLE state (id TEXT PRIMARY KEY, box TEXT NOT NULL REFERENCES box ON DELETE CASCADE,"
	"  label TEXT, created INTEGER NOT NULL, git_dir TEXT, common_dir TEXT, branch TEXT, head TEXT,"
	"  tip TEXT, hooks_dir TEXT, files_only INTEGER NOT NULL, reviewed_branch TEXT, UNIQUE (box, label));"
	"CREATE TABLE tree (state TEXT NOT NULL REFERENCES state ON DELETE CASCADE, kind INTEGER NOT NULL,"
	"  path TEXT NOT NULL, base TEXT NOT NULL REFERENCES layer, delta TEXT REFERENCES layer,"
	"  PRIMARY KEY (state, kind)) WITHOUT ROWID;"
	"CREATE TABLE state_path (state TEXT NOT NULL REFERENCES state ON DELETE CASCADE, kind TEXT NOT NULL,"
	"  path TEXT NOT NULL, PRIMARY KEY (state, kind, path)) WITHOUT ROWID;"

	"CREATE TABLE blob (id TEXT PRIMARY KEY, data BLOB NOT NULL);"
	"CREATE TABLE baseline (state TEXT NOT NULL REFERENCES state ON DELETE CASCADE, path TEXT NOT NULL,"
	"  mode INTEGER NOT NULL, id TEXT NOT NULL, PRIMARY KEY (state, path)) WITHOUT ROWID;"
	"CREATE TABLE reviewed (state TEXT NOT NULL REFERENCES state ON DELETE CASCADE, path TEXT NOT NULL,"
	"  mode INTEGER NOT NULL, id TEXT NOT NULL, PRIMARY KEY (state, path)) WITHOUT ROWID;"

	"CREATE TABLE landing (id TEXT PRIMARY KEY, state TEXT NOT NULL REFERENCES state ON DELETE CASCADE,"
	"  phase INTEGER NOT NULL, project TEXT NOT NULL, git_dir TEXT, common_dir TEXT, ref TEXT,"
	"  old_head TEXT, new_head TEXT, old_tip TEXT, new_tip TEXT);"
	"CREATE TABLE step (landing TEXT NOT NULL REFERENCES landing ON DELETE CASCADE, number INTEGER NOT NULL,"
	"  kind INTEGER NOT NULL, path TEXT NOT NULL, old_mode INTEGER NOT NULL, old_id TEXT NOT NULL,"
	"  new_mode INTEGER NOT NULL, new_id TEXT NOT NULL, PRIMARY KEY (landing, number)) WITHOUT ROWID;";

static const char record_tables[] =
	"CREATE TABLE revision (box TEXT PRIMARY KEY REFERENCES box ON DELETE CASCADE,"
	"  number INTEGER NOT NULL) WITHOUT ROWID;"
	"CREATE TABLE guessed (box TEXT PRIMARY KEY REFERENCES box ON DELETE CASCADE) WITHOUT ROWID;";

/* SQLite cannot change a foreign key, so each table that leads to a state is made anew. */
static const char root_tables[] =
	"ALTER TABLE state RENAME TO old_state; ALTER TABLE tree RENAME TO old_tree;"
	"ALTER TABLE baseline RENAME TO old_baseline; ALTER TABLE reviewed RENAME TO old_reviewed;"
	"ALTER TABLE landing RENAME TO old_landing; ALTER TABLE step RENAME TO old_step;"

	"CREATE TABLE state (id TEXT PRIMARY KEY, box TEXT NOT NULL REFERENCES box ON DELETE CASCADE,"
	"  label TEXT, created INTEGER NOT NULL, home TEXT, UNIQUE (box, label));"
	"CREATE TABLE root (id TEXT PRIMARY KEY, state TEXT NOT NULL REFERENCES state ON DELETE CASCADE,"
	"  position INTEGER NOT NULL, git_dir TEXT, common_dir TEXT, branch TEXT, head TEXT, tip TEXT,"
	"  hooks_dir TEXT, sha256 INTEGER NOT NULL, reviewed_branch TEXT, UNIQUE (state, position),"
	"  CHECK ((position = 0) = (id = state))) WITHOUT ROWID;"
	"CREATE TABLE tree (root TEXT NOT NULL REFERENCES root ON DELETE CASCADE, kind INTEGER NOT NULL,"
	"  path TEXT NOT NULL, base TEXT NOT NULL REFERENCES layer, delta TEXT REFERENCES layer,"
	"  PRIMARY KEY (root, kind)) WITHOUT ROWID;"
	"CREATE TABLE root_path (root TEXT NOT NULL REFERENCES root ON DELETE CASCADE, kind TEXT NOT NULL,"
	"  path TEXT NOT NULL, PRIMARY KEY (root, kind, path)) WITHOUT ROWID;"

	"CREATE TABLE baseline (root TEXT NOT NULL REFERENCES root ON DELETE CASCADE, path TEXT NOT NULL,"
	"  mode INTEGER NOT NULL, id TEXT NOT NULL, PRIMARY KEY (root, path)) WITHOUT ROWID;"
	"CREATE TABLE reviewed (root TEXT NOT NULL REFERENCES root ON DELETE CASCADE, path TEXT NOT NULL,"
	"  mode INTEGER NOT NULL, id TEXT NOT NULL, PRIMARY KEY (root, path)) WITHOUT ROWID;"

	"CREATE TABLE landing (id TEXT PRIMARY KEY, root TEXT NOT NULL REFERENCES root ON DELETE CASCADE,"
	"  phase INTEGER NOT NULL, project TEXT NOT NULL, git_dir TEXT, common_dir TEXT, ref TEXT,"
	"  old_head TEXT, new_head TEXT, old_tip TEXT, new_tip TEXT);"
	"CREATE TABLE step (landing TEXT NOT NULL REFERENCES landing ON DELETE CASCADE, number INTEGER NOT NULL,"
	"  kind INTEGER NOT NULL, path TEXT NOT NULL, old_mode INTEGER NOT NULL, old_id TEXT NOT NULL,"
	"  new_mode INTEGER NOT NULL, new_id TEXT NOT NULL, PRIMARY KEY (landing, number)) WITHOUT ROWID;";

/* Each state gets one root, with the state's id. Checkpoints and landings have their order in the rowid. */
static const char roots_from_states[] =
	"INSERT INTO state SELECT id, box, label, created,"
	"  (SELECT path FROM state_path WHERE state = id AND kind = 'home') FROM old_state ORDER BY rowid;"
	"INSERT INTO root SELECT id, id, 0, git_dir, common_dir, branch, head, tip, hooks_dir, files_only,"
	"  reviewed_branch FROM old_state;"
	"INSERT INTO tree SELECT * FROM old_tree;"
	"INSERT INTO root_path SELECT * FROM state_path WHERE kind != 'home';"
	"INSERT INTO baseline SELECT * FROM old_baseline;"
	"INSERT INTO reviewed SELECT * FROM old_reviewed;"
	"INSERT INTO landing SELECT * FROM old_landing ORDER BY rowid;"
	"INSERT INTO step SELECT * FROM old_step;"
	"DROP TABLE old_step; DROP TABLE old_landing; DROP TABLE old_reviewed; DROP TABLE old_baseline;"
	"DROP TABLE state_path; DROP TABLE old_tree; DROP TABLE old_state;";

/* These tie what has landed to its landing. Format 1 kept only the sum, in each state's baseline and tip. */
static const char landed_tables[] =
	"CREATE TABLE kin (root TEXT PRIMARY KEY REFERENCES root ON DELETE CASCADE,"
	"  family TEXT NOT NULL) WITHOUT ROWID;"
	"CREATE TABLE landed (root TEXT NOT NULL REFERENCES root ON DELETE CASCADE,"
	"  landing TEXT NOT NULL, number INTEGER NOT NULL, ref TEXT, head TEXT, tip TEXT,"
	"  proof INTEGER NOT NULL, PRIMARY KEY (root, landing)) WITHOUT ROWID;"
	"CREATE TABLE landed_path (root TEXT NOT NULL, landing TEXT NOT NULL, path TEXT NOT NULL,"
	"  mode INTEGER NOT NULL, id TEXT NOT NULL, PRIMARY KEY (root, landing, path),"
	"  FOREIGN KEY (root, landing) REFERENCES landed ON DELETE CASCADE) WITHOUT ROWID;";

/* An apply to several roots has a landing for each. All but the first have a row here. */
static const char joint_table[] =
	"CREATE TABLE joint (landing TEXT PRIMARY KEY REFERENCES landing ON DELETE CASCADE,"
	"  first TEXT NOT NULL) WITHOUT ROWID;";

/* Format 1 did not say who was forked from whom. Twins are roots with one snapshot. */
static const char kin_by_project[] =
	"INSERT INTO kin SELECT state.id, project FROM state JOIN box ON box.id = box;"
	"CREATE TEMP TABLE twin AS SELECT a.root AS one, b.root AS other FROM tree a JOIN tree b"
	"  ON a.kind = 0 AND b.kind = 0 AND a.base = b.base AND a.delta IS b.delta AND a.root != b.root;";

/* A step of kind 2 is a baseline's. */
static const char own_landings[] =
	"INSERT INTO landed SELECT root, id, rowid, ref, new_head, nullif(new_tip, old_tip), 0 FROM landing"
	"  WHERE id IN (SELECT landing FROM step WHERE kind = 2);";

/*
 * Takes the landings that a root has been given out of its baseline and tip. A landing in phase 0 has not
 * moved the baseline yet, and the mode -1 is the snapshot's.
 */
static const char rewind_baselines[] =
	"INSERT OR IGNORE INTO landed_path SELECT root, landing, path, new_mode, new_id"
	"  FROM landed JOIN step USING (landing) WHERE kind = 2;"
	"INSERT OR REPLACE INTO baseline SELECT landed.root, path, old_mode, old_id"
	"  FROM landed JOIN step USING (landing) JOIN landing ON landing.id = landed.landing"
	"  WHERE kind = 2 AND phase != 0 ORDER BY landed.number DESC;"
	"DELETE FROM baseline WHERE mode = -1;"
	"UPDATE root SET tip = (SELECT old_tip FROM landed JOIN landing ON landing.id = landed.landing"
	"  WHERE landed.root = root.id ORDER BY number) WHERE id IN (SELECT root FROM landed);";

/* A copy whose baseline has the result of a landing was made after it, and after those before it. */
static const char inherited_landings[] =
	"INSERT OR IGNORE INTO landed SELECT other, older.landing, older.number, older.ref, older.head,"
	"  older.tip, 0 FROM twin JOIN landed newer ON newer.root = one"
	"  JOIN landed older ON older.root = one AND older.number <= newer.number"
	"  WHERE NOT EXISTS (SELECT path, mode, id FROM landed_path WHERE root = one AND landing = newer.landing"
	"   EXCEPT SELECT path, mode, id FROM baseline WHERE root = other);";

/*
 * What is left in a baseline came with a checkpoint, a restore or a fork, and may have been undone since.
 * That is unless the root has the 20 landings that are kept: then it is from its own older ones.
 */
static const char copied_baselines[] =
	"INSERT INTO landed SELECT id, id, 0, NULL, NULL, tip, 1 FROM root"
	"  WHERE id IN (SELECT root FROM baseline) AND (SELECT count(*) FROM landing WHERE root = root.id) < 20;"
	"INSERT INTO landed_path SELECT root, root, path, mode, id FROM baseline"
	"  WHERE root IN (SELECT root FROM landed WHERE number = 0);"
	"DELETE FROM baseline WHERE root IN (SELECT root FROM landed WHERE number = 0);"
	"UPDATE root SET tip = head WHERE id IN (SELECT root FROM landed WHERE number = 0);";

/* A copy from before a landing may have some of its work. */
static const char offered_landings[] =
	"CREATE TEMP TABLE offer AS SELECT other, landing, number, ref, head, path, mode, id"
	"  FROM twin JOIN landed ON root = one JOIN landed_path USING (root, landing)"
	"  WHERE (other, path) NOT IN (SELECT root, path FROM landed_path UNION SELECT root, path FROM baseline);"
	"INSERT OR IGNORE INTO landed SELECT other, landing, number, ref, head, NULL, 2 FROM offer;"
	"INSERT OR IGNORE INTO landed_path SELECT other, landing, path, mode, id FROM offer;"
	"DROP TABLE twin; DROP TABLE offer;";

static const char landed_commits[] =
	"ALTER TABLE landed ADD tip_branch TEXT; ALTER TABLE landed ADD aside INTEGER NOT NULL DEFAULT 0;"
	"ALTER TABLE landed ADD commits TEXT; ALTER TABLE landed ADD left_out TEXT;";

static const char saved_turn_table[] =
	"CREATE TABLE saved_turn (box TEXT NOT NULL REFERENCES box ON DELETE CASCADE, number INTEGER NOT NULL,"
	"  ended INTEGER NOT NULL, label_before TEXT, label_after TEXT, PRIMARY KEY (box, number)) WITHOUT ROWID;";

/* In the order in which they run, each with the format that it leads to. */
static const struct migration {
	int format;
	const char *sql;
} migrations[] = {
	{ 1, first_tables },

	{ 2, record_tables },	 { 2, root_tables },	  { 2, roots_from_states }, { 2, landed_tables },
	{ 2, kin_by_project },	 { 2, own_landings },	  { 2, rewind_baselines },  { 2, inherited_landings },
	{ 2, rewind_baselines }, { 2, copied_baselines }, { 2, offered_landings },  { 2, landed_commits },
	{ 2, joint_table },

	{ 3, saved_turn_table },
};

int schema_format(void)
{
	return migrations[COUNT(migrations) - 1].format;
}

int schema_version(struct db *db, struct error *err)
{
	cleanup_query sqlite3_stmt *query = db_query(db, err, "PRAGMA user_version", "");

	if (db_next(db, query, err) < 0)
		return -1;
	int version = sqlite3_column_int(query, 0);

	if (version >= 0 && version <= schema_format())
		return version;
	error_set(err, "%s/box.db has format %d, and this box knows up to %d", db->home, version,
		  schema_format());
	return error_hint(err, "Upgrade box. Nothing was changed.");
}

int schema_migrate(struct db *db, struct error *err)
{
	cleanup_free char *end = xformat("PRAGMA user_version = %d; COMMIT", schema_format());
	int version = schema_version(db, err);

	if (version < 0 || db_exec(db, "BEGIN IMMEDIATE", err) < 0)
		return -1;
	array_each (step, migrations, COUNT(migrations))
		if (step->format > version && db_exec(db, step->sql, err) < 0)
			return -1;
	return db_exec(db, end, err);
}
