PRAGMA application_id = 1349273717;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE artifacts (
        job INTEGER NOT NULL, run TEXT NOT NULL, path TEXT NOT NULL, size INTEGER NOT NULL, sha256 TEXT NOT NULL,
        stored TEXT, stored_size INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (job, run, path));
INSERT INTO "artifacts" VALUES(1,'bots','report.json',2792,'0e38cbdbfba0a4dea642b11fe0def90ba2e3bbb2587b1fcf6ae2bd304881a447','0e38cbdbfba0a4dea642b11fe0def90ba2e3bbb2587b1fcf6ae2bd304881a447',2792);
INSERT INTO "artifacts" VALUES(1,'completionist','report.json',2256,'7cac669bf49deb3d3c4cbe19767771f459a3c8ddbcd5430d492f6dcd296a8e2b','7cac669bf49deb3d3c4cbe19767771f459a3c8ddbcd5430d492f6dcd296a8e2b',2256);
INSERT INTO "artifacts" VALUES(1,'completionist','usage.json',182,'bc0bac9f1db35904b25537963a80617d18cd33e25131eaa337a33b1f77cbd91d','bc0bac9f1db35904b25537963a80617d18cd33e25131eaa337a33b1f77cbd91d',182);
INSERT INTO "artifacts" VALUES(1,'','aggregate-report.json',5294,'00156a3c0b253b12e2458444febb1dbb7799927d9267a63676307ec58c9b370e','00156a3c0b253b12e2458444febb1dbb7799927d9267a63676307ec58c9b370e',5294);
INSERT INTO "artifacts" VALUES(1,'','aggregate-report.md',1604,'2890eb531a965120cc873a1b56f58f92f23979f4eb1541c7b6303fd1aa028bb9','2890eb531a965120cc873a1b56f58f92f23979f4eb1541c7b6303fd1aa028bb9',1604);
INSERT INTO "artifacts" VALUES(1,'','capability-report.json',211,'87eb93e3a33471e0826f517369f3c6150c0300f1ed42139c5f63e04fa46d9bbe','87eb93e3a33471e0826f517369f3c6150c0300f1ed42139c5f63e04fa46d9bbe',211);
INSERT INTO "artifacts" VALUES(1,'','replays/c5795069.json',437,'606f674567a8d3bdf92577d9d3d024f0dafbff77a74cd1fa6f9aa195da2c3a88','606f674567a8d3bdf92577d9d3d024f0dafbff77a74cd1fa6f9aa195da2c3a88',437);
INSERT INTO "artifacts" VALUES(1,'','replays/route-6133a92b.json',308,'8359a2b09d70282ed34299bb7e814791549c4f113c1d35e13bb913d7524eaec6','8359a2b09d70282ed34299bb7e814791549c4f113c1d35e13bb913d7524eaec6',308);
CREATE TABLE authors (
        subject TEXT NOT NULL, revision INTEGER NOT NULL, user TEXT NOT NULL, PRIMARY KEY (subject, revision));
INSERT INTO "authors" VALUES('brief doors',1,'alice');
INSERT INTO "authors" VALUES('doors/c5795069',1,'alice');
CREATE TABLE briefs (
    game TEXT NOT NULL, version INTEGER NOT NULL, saved_at REAL NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (game, version));
INSERT INTO "briefs" VALUES('doors',1,1.79822152905880379676e+09,'format = 1
status = "draft"

# The one thing that you want to learn about your players.
question = "Is the way out clear?"

# Who it is for, and what they already know.
target_player = ""

# The part of the game that this playtest is about.
feature = ""

# The decision that the feature puts to the player.
choice = ""

# What they should notice, having chosen one way or the other.
difference = ""

# What the player sets out to do. Personas need this.
goals = [
    "Get out.",
]

# Each must be visible on a screen. Personas need this.
success_criteria = [
    "A way out is shown.",
]

# How a player knows that they are done.
completion = ""

# From the first screen into play. Personas need this.
how_to_start = "Name a door."

# The keys or commands, as your manual gives them. Personas need this.
controls = "Type left or right."

# Faults that need no report. Optional.
known_issues = []

# What may look like a bug, and is meant. Optional.
design_intent = []

# What to look at.
in_scope = []

# What to leave alone. Optional.
out_of_scope = []

# Asked of each player afterwards.
feedback_questions = [
    "Was it fair?",
]
');
CREATE TABLE devices (
        hash TEXT PRIMARY KEY, code TEXT NOT NULL UNIQUE, client TEXT NOT NULL, games TEXT NOT NULL,
        expires_at REAL NOT NULL, polled_at REAL NOT NULL DEFAULT 0, user TEXT, denied INTEGER NOT NULL DEFAULT 0);
CREATE TABLE findings (
        n INTEGER PRIMARY KEY AUTOINCREMENT, game TEXT NOT NULL, id TEXT NOT NULL, found_by TEXT NOT NULL,
        facts TEXT NOT NULL, replay TEXT NOT NULL, replay_sha256 TEXT NOT NULL, job INTEGER NOT NULL,
        UNIQUE (game, id));
INSERT INTO "findings" VALUES(1,'doors','c5795069','alice','{"id":"c5795069","kind":"exception","title":"ValueError: [/bold] no such room","signature":"9088922a318d060f","status":"verified","actions":1,"screen":"The hall [bold]of doors[/bold]\nWhich door (left or right)? right\nTraceback (most recent call last):\n  File \"doors.py\", line 3, in hall\nValueError: [/bold] no such room","reproduced":3,"attempts":3,"minimal":true,"original_actions":1,"needs":"nothing","sightings":2,"other_sites":[],"trace":"Traceback (most recent call last):\n  File \"doors.py\", line 3, in hall\nValueError: [/bold] no such room","remark":""}','{
  "format": 1,
  "game": {"target": "the project''s game"},
  "build": "d82456b7b7b5cc5e",
  "seed": 1,
  "size": "80x24",
  "clock": "virtual",
  "pace": "turns",
  "finding": {"signature": "9088922a318d060f", "kind": "exception", "title": "ValueError: [/bold] no such room", "identity": "ValueError in doors.py hall", "site": "doors.py:3"},
  "first_screen": "7067c45c",
  "steps": [
    {"line": "right", "screen": "b06f3e29"}
  ]
}
','606f674567a8d3bdf92577d9d3d024f0dafbff77a74cd1fa6f9aa195da2c3a88',1);
CREATE TABLE games (id TEXT PRIMARY KEY, name TEXT NOT NULL, most_active_jobs INTEGER NOT NULL);
INSERT INTO "games" VALUES('doors','doors',50);
CREATE TABLE job_findings (job INTEGER NOT NULL, finding INTEGER NOT NULL, PRIMARY KEY (finding, job));
INSERT INTO "job_findings" VALUES(1,1);
CREATE TABLE jobs (
        n INTEGER PRIMARY KEY, game TEXT NOT NULL, id TEXT NOT NULL, user TEXT NOT NULL, key TEXT NOT NULL,
        request TEXT NOT NULL, state TEXT NOT NULL, reason TEXT NOT NULL DEFAULT '', price_cents INTEGER NOT NULL,
        created_at REAL NOT NULL, ended_at REAL, headline TEXT, deleted INTEGER NOT NULL DEFAULT 0,
        UNIQUE (game, id), UNIQUE (game, user, key));
INSERT INTO "jobs" VALUES(1,'doors','20261225-175850-d21a','alice','ebf4245538d8575a93a6565451271b66','{"modules":["bot_playtest","persona_playtest","summary"],"personas":["completionist"],"max_actions":100,"players":[{"module":"bot_playtest","persona":null,"model":null,"requests":0,"prompt_tokens":0.0,"reply_tokens":0.0},{"module":"persona_playtest","persona":"completionist","model":"claude-haiku-5-5","requests":120,"prompt_tokens":6698.0,"reply_tokens":1000.0},{"module":"summary","persona":null,"model":"claude-sonnet-5-6","requests":1,"prompt_tokens":11536.0,"reply_tokens":3000.0}],"budget":{"usd_max":null},"driver":"terminal","cli_version":"0.1.0","confirm_price_cents":22,"job_id":"20261225-175850-d21a"}','succeeded','actions',22,1.79822153745928931239e+09,1.79822154597003054619e+09,'1 verified finding',0);
CREATE TABLE ledger (
        n INTEGER PRIMARY KEY, game TEXT NOT NULL, cents INTEGER NOT NULL, kind TEXT NOT NULL, job TEXT,
        note TEXT NOT NULL, at REAL NOT NULL);
INSERT INTO "ledger" VALUES(1,'doors',1000,'grant',NULL,'',1.7982215282683544159e+09);
INSERT INTO "ledger" VALUES(2,'doors',-22,'charge','20261225-175850-d21a','alice',1.79822153745891642568e+09);
INSERT INTO "ledger" VALUES(3,'doors',21,'refund','20261225-175850-d21a','',1.7982215459702796936e+09);
CREATE TABLE members (game TEXT NOT NULL, user TEXT NOT NULL, role TEXT NOT NULL, PRIMARY KEY (game, user));
INSERT INTO "members" VALUES('doors','alice','member');
INSERT INTO "members" VALUES('doors','bob','member');
CREATE TABLE requests (
        n INTEGER PRIMARY KEY, job INTEGER NOT NULL, run INTEGER NOT NULL, cost INTEGER NOT NULL, usage TEXT,
        is_out INTEGER NOT NULL, at REAL NOT NULL);
INSERT INTO "requests" VALUES(1,1,2,216125,'[0, 96, 1345, 0]',0,1.7982215402830340862e+09);
INSERT INTO "requests" VALUES(2,1,2,80575,'[0, 102, 129, 1345]',0,1.79822154063887715332e+09);
INSERT INTO "requests" VALUES(3,1,2,75115,'[0, 89, 127, 1474]',0,1.79822154074945807461e+09);
INSERT INTO "requests" VALUES(4,1,2,71385,'[0, 85, 103, 1601]',0,1.79822154095251441003e+09);
INSERT INTO "requests" VALUES(5,1,3,1936000,'[548, 84, 0, 0]',0,1.79822154407834839816e+09);
CREATE TABLE runs (
        n INTEGER PRIMARY KEY, job INTEGER NOT NULL, id TEXT NOT NULL, module TEXT NOT NULL, persona TEXT,
        model TEXT, price TEXT, budget INTEGER NOT NULL, state TEXT NOT NULL, reason TEXT NOT NULL DEFAULT '',
        beat_at REAL NOT NULL, actions INTEGER NOT NULL DEFAULT 0, checkpoint INTEGER NOT NULL DEFAULT 0,
        UNIQUE (job, id));
INSERT INTO "runs" VALUES(1,1,'bots','bot_playtest',NULL,NULL,NULL,0,'succeeded','',1.7982215454954855442e+09,40,0);
INSERT INTO "runs" VALUES(2,1,'completionist','persona_playtest','completionist','claude-haiku-5-5','{"input":0.1,"output":0.5,"cache_write":0.125,"cache_read":0.01,"long_prompt_tokens":100000,"long_prompt_factor":5.0,"effort":true,"pictures":true}',161000000,'succeeded','finished',1.79822154556506824491e+09,0,0);
INSERT INTO "runs" VALUES(3,1,'summary','summary',NULL,'claude-sonnet-5-6','{"input":2.0,"output":10.0,"cache_write":2.5,"cache_read":0.2,"long_prompt_tokens":null,"long_prompt_factor":1.0,"effort":true,"pictures":true}',220000000,'succeeded','',1.79822154556939458845e+09,0,0);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('signing key','6B4A4CA186E7E978B55C58AD693769812C91C1C7E1FCF9BE1619046A7AE95917');
INSERT INTO "settings" VALUES('url','https://hub.example.com');
CREATE TABLE tokens (
        id TEXT PRIMARY KEY, hash TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, user TEXT NOT NULL, games TEXT NOT NULL,
        label TEXT NOT NULL, expires_at REAL NOT NULL, run INTEGER, parent TEXT);
INSERT INTO "tokens" VALUES('c8347cbe0559','ea8fd58739fbebd5c528ca19da09cff22665c5fc463a174d12ca75acb5609aaa','cli','alice','["doors"]','test',1.7983079282766580582e+09,NULL,NULL);
INSERT INTO "tokens" VALUES('7bdcae22b947','c079a236eb98c745fe9484443cb8a73ec5648a0e5d79c72f531bb47c00251e4c','cli','bob','["doors"]','test',1.79830792828841853144e+09,NULL,NULL);
INSERT INTO "tokens" VALUES('8fd92df40c05','2f50d0678af0c7ba3f174d63cb7246b236bce037aca039684a46597446f96ded','run','alice','["doors"]','',1.79882633746590375896e+09,2,'c8347cbe0559');
INSERT INTO "tokens" VALUES('1ed634904c70','a3fcc149970c86295ea5e0212e64105507eae961c97fdf47a8685d81320b9bf0','run','alice','["doors"]','',1.79882633746606683728e+09,3,'c8347cbe0559');
CREATE TABLE triage (
    subject TEXT NOT NULL, revision INTEGER NOT NULL, mark TEXT NOT NULL, severity TEXT NOT NULL,
    notes TEXT NOT NULL, undoes_to INTEGER, at REAL NOT NULL, PRIMARY KEY (subject, revision));
INSERT INTO "triage" VALUES('doors/c5795069',1,'confirmed','high','["Seen twice."]',0,1.79822154608768820759e+09);
CREATE TABLE users (
        name TEXT PRIMARY KEY, password TEXT, tries INTEGER NOT NULL DEFAULT 0, tried_at REAL NOT NULL DEFAULT 0);
INSERT INTO "users" VALUES('alice',NULL,0,0.0);
INSERT INTO "users" VALUES('bob',NULL,0,0.0);
CREATE INDEX ledger_of_jobs ON ledger (game, job);
CREATE INDEX open_jobs ON jobs (game) WHERE ended_at IS NULL;
CREATE INDEX requests_of_jobs ON requests (job, run);
CREATE INDEX findings_of_jobs ON job_findings (job);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('findings',1);
COMMIT;
