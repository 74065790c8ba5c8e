PRAGMA application_id = 1349276786;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE aliases (id TEXT PRIMARY KEY, finding TEXT NOT NULL);
INSERT INTO "aliases" VALUES('c5795069','c5795069');
CREATE TABLE branches (id TEXT PRIMARY KEY, parent TEXT NOT NULL, fork INTEGER NOT NULL);
CREATE TABLE briefs (
    game TEXT NOT NULL, version INTEGER NOT NULL, saved_at REAL NOT NULL, text TEXT NOT NULL,
    PRIMARY KEY (game, version));
INSERT INTO "briefs" VALUES('8aa99e4c858a',1,1.79822152882989716527e+09,'format = 1
question = "Is the way out clear?"
goals = ["Get out."]
success_criteria = ["A way out is shown."]
how_to_start = "Name a door."
controls = "Type left or right."
feedback_questions = ["Was it fair?"]
');
CREATE TABLE campaigns (id TEXT PRIMARY KEY, game TEXT NOT NULL, edition TEXT NOT NULL, world BLOB NOT NULL);
INSERT INTO "campaigns" VALUES('d90e8a3f5a98d69f','8aa99e4c858a','a8caabfa0fddf4dd',X'7801BD554D8F9B3010FD2B967BD856B2B60643F8B8F5B0FD05AB5EB239386036A80653DB245AADF2DF3B634212BAD226A78683C1F33C1F6FE639EFD429D5D3F29DD6555C6DAB24E5A24A68290A469F778AECA4D664BD35BADE9886D4C658B7FE1E3E691931EADEBAC19B8E143CCF8B389622CA6BBEE20D2D6346C55656528A8C47B10C1BCF56560A367F93AF9D719E5855A9DE930A6368E9FCB732C07EB65A91171A823D0E6F2F9411DDF68A7C61A4ED434601F64BEA513D596B6C494E3991DE1037563B628DE90268EC6B65C9AD4A12CEE80F72803C1EA1F49CD1E9D8652B3B326A951F6DEF902BF5676C8741D5E49A3412054A42AA9F07241C90E0D1DB56057F0B370FB67DDDF907F2D47B6543114BB356CDC52A72F063465F99EEB62BDA48A0B6A66CD16CF2B0F0B8B051F0BE93DBD68734AD92F54D2E612A26DC1DCD9EB1F7747CC6DE6E3B203B592BF291C890D8B9AB807B35523B32494014A1C9833E35A5692DCC6868E7750368794B188C5E1D5D8A80DE2101C8E2606C1D18EFCDD83B42CB3574416B681C4A0FFB874284D5CF24C3FBA42678413DC1828A82A58196E3172808963D8A46A168E023A804A2217EC3A8ECDD415947AA44AC1A2978B18A31324E0782712A11A6610ADC62F211B5A87322F6025E18018CB4D30D14BA3795DC8E5ADA3794D5A9ECFF52EC5ED92D500CE52131587D03720BEDC6DDB60FD9B7CE835E6614C36D14C4752B7A3333890559A3271DAAA175A6568E74126E0AD07198DF83B4F57927CD3346CF3850F0A0956F4D0F41AFE1FF1A385C56E753D27BB84F97FE2F7B1C326A8CEDE4E450DA6AD7EE15522D2B8C8404BC4F0C94539F8FC044182A34AD23B6DEB0752A12F845499216459C890D6B40340A0C60E61FED4CA4392FB20CC071042F331E3C574AEBE0781EC7CFEF49CA383E1062C6CFDA65113CC13068F84F810E2C247A3937DFD41F10E82046CFCE4B8F0EE255C453918B242BE25526AE62CF889CA76912A5692E56C52AA2A71C36C7E35F06924392');
CREATE TABLE charges (
            job TEXT NOT NULL, game TEXT NOT NULL, player TEXT NOT NULL, model TEXT NOT NULL, usage TEXT NOT NULL,
            usd REAL NOT NULL, known INTEGER NOT NULL, charged_at REAL NOT NULL);
INSERT INTO "charges" VALUES('20261225-175850-d21a','8aa99e4c858a','persona:completionist','claude-haiku-5-5','[0, 96, 1345, 0]',0.000216125,1,1.79822154016984677316e+09);
INSERT INTO "charges" VALUES('20261225-175850-d21a','8aa99e4c858a','persona:completionist','claude-haiku-5-5','[0, 102, 129, 1345]',8.05750000000000069638e-05,1,1.79822154060606884951e+09);
INSERT INTO "charges" VALUES('20261225-175850-d21a','8aa99e4c858a','persona:completionist','claude-haiku-5-5','[0, 89, 127, 1474]',7.5115e-05,1,1798221540.7105);
INSERT INTO "charges" VALUES('20261225-175850-d21a','8aa99e4c858a','persona:completionist','claude-haiku-5-5','[0, 85, 103, 1601]',7.13850000000000085593e-05,1,1.79822154090037250517e+09);
INSERT INTO "charges" VALUES('20261225-175850-d21a','8aa99e4c858a','summary','claude-sonnet-5-6','[548, 84, 0, 0]',0.001936,1,1.7982215440386538506e+09);
CREATE TABLE claim_judgements (id TEXT PRIMARY KEY, judgement TEXT);
CREATE TABLE claims (
            job TEXT NOT NULL, id TEXT NOT NULL, game TEXT NOT NULL, details TEXT NOT NULL, replay TEXT,
            PRIMARY KEY (job, id));
INSERT INTO "claims" VALUES('20261225-175850-d21a','b5385a5a','8aa99e4c858a','{"id": "b5385a5a", "personas": ["completionist"], "title": "Gold goes negative", "expected": "0", "observed": "-5", "quote": "Gold: -5", "step": 0, "status": "dropped", "reason": "the quote is on none of the recorded screens", "screen": "The hall [bold]of doors[/bold]\nWhich door (left or right)?", "replay": null, "path": null}',NULL);
CREATE TABLE feedback (
            run TEXT NOT NULL, game TEXT NOT NULL, question TEXT NOT NULL, answer TEXT NOT NULL, at REAL NOT NULL,
            PRIMARY KEY (run, question));
CREATE TABLE findings (
            id TEXT PRIMARY KEY, game TEXT NOT NULL, found_at REAL NOT NULL, details TEXT NOT NULL,
            replay TEXT NOT NULL);
INSERT INTO "findings" VALUES('c5795069','8aa99e4c858a',1.79822154088550186152e+09,'{"game": "sh doors.sh", "screen": "The hall [bold]of doors[/bold]\nWhich door (left or right)? right\nTraceback (most recent call last):\n  File \"doors.py\", line 3, in hall\nValueError: [/bold] no such room", "status": "verified", "reproduced": 3, "attempts": 3, "minimal": true, "original_actions": 1, "needs": "nothing", "sightings": 2, "other_sites": [], "remark": "", "trace": "Traceback (most recent call last):\n  File \"doors.py\", line 3, in hall\nValueError: [/bold] no such room"}','{
  "format": 1,
  "game": {"command": ["sh", "doors.sh"], "keys": []},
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
');
CREATE TABLE job_findings (job TEXT NOT NULL, finding TEXT NOT NULL, PRIMARY KEY (job, finding));
INSERT INTO "job_findings" VALUES('20261225-175850-d21a','c5795069');
CREATE TABLE job_orders (
            job TEXT PRIMARY KEY, options TEXT NOT NULL, stats TEXT, resumed_by TEXT);
INSERT INTO "job_orders" VALUES('20261225-175850-d21a','{"seconds": 150.0, "actions": 40, "seed": 1, "workers": 1, "goals": ["A wall"], "stop_on_goal": false, "strategy": "troupe", "proof_seconds": 60.0, "fresh": false, "roles": [], "from_frontier": false, "personas": ["completionist"], "persona_actions": 100, "supervisor": false, "hub": true, "baseline": false, "persona_files": [], "config": "{\"command\":[\"sh\",\"doors.sh\"],\"keys\":[],\"vary_size\":false,\"inputs\":[{\"line\":\"left\"},{\"line\":\"right\"}],\"clock\":\"virtual\",\"pace\":\"turns\",\"hub\":{\"url\":\"https://hub.example.com\",\"game\":\"doors\"}}"}',NULL,NULL);
CREATE TABLE jobs (
            id TEXT PRIMARY KEY, game TEXT NOT NULL, name TEXT NOT NULL, seed TEXT NOT NULL, version TEXT NOT NULL,
            started_at REAL NOT NULL, ended_at REAL, stop TEXT, summary TEXT);
INSERT INTO "jobs" VALUES('20261225-175850-d21a','8aa99e4c858a','sh doors.sh','1','0.1.0',1.79822153977699875828e+09,1.79822154487949585916e+09,'actions','{"stats": {"actions": 40, "episodes": 3, "states": 3, "play_seconds": 0.249, "cost_usd": 0.002379, "persona_actions": 0}, "findings": {"c5795069": [false, ["bots"]]}, "conditions": {"sandbox": "bubblewrap", "emulator": "ghostty", "settling": "exact", "clock": "virtual", "pace": "turns"}, "not_tested": ["Criterion: A way out is shown."], "notes": [], "processes_left": 0, "provenance": {"version": "0.1.0", "game_hash": "d82456b7b7b5cc5e", "pack": "dda13f5b55bf681c3e2384ad1f4e04f9edeef39439d532c654f2eac1010432fe", "brief_version": "1"}, "model_exit": null, "curve": [[0.249, 40, 3]], "places": [["dc2cbc4503c4", "The hall [bold]of doors[/bold]", 0, 39, []]]}');
CREATE TABLE persona_runs (
            job TEXT NOT NULL, persona TEXT NOT NULL, game TEXT NOT NULL, model TEXT NOT NULL, ending TEXT NOT NULL,
            actions INTEGER NOT NULL, usage TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (job, persona));
INSERT INTO "persona_runs" VALUES('20261225-175850-d21a','completionist','8aa99e4c858a','claude-haiku-5-5','finished',0,'[0, 372, 1704, 4420]','{"persona": "completionist", "model": "claude-haiku-5-5", "ending": "finished", "reason": "Done.", "actions": 0, "calls": 4, "usage": [0, 372, 1704, 4420], "cost_usd": 0.00044320000000000004, "lives": ["{\n  \"format\": 1,\n  \"game\": {\"command\": [\"sh\", \"doors.sh\"], \"keys\": []},\n  \"build\": \"\",\n  \"seed\": 1,\n  \"size\": \"80x24\",\n  \"clock\": \"virtual\",\n  \"pace\": \"turns\",\n  \"steps\": []\n}\n"], "moments": [{"life": 0, "depth": 0, "action": "", "commentary": "", "screen": "The hall [bold]of doors[/bold]\nWhich door (left or right)?"}], "impressions": [{"persona": "completionist", "kind": "confusion", "text": "Why do I owe gold?", "step": 0, "screen": "The hall [bold]of doors[/bold]\nWhich door (left or right)?"}], "criteria": [], "memory": [], "answers": []}');
CREATE TABLE routes (
            id TEXT PRIMARY KEY, game TEXT NOT NULL, name TEXT NOT NULL, job TEXT NOT NULL, replay TEXT NOT NULL);
INSERT INTO "routes" VALUES('6133a92b','8aa99e4c858a','A wall','20261225-175850-d21a','{
  "format": 1,
  "game": {"command": ["sh", "doors.sh"], "keys": []},
  "build": "d82456b7b7b5cc5e",
  "seed": 1,
  "size": "80x24",
  "clock": "virtual",
  "pace": "turns",
  "goal": {"name": "A wall", "pattern": "A wall"},
  "first_screen": "7067c45c",
  "steps": [
    {"line": "left", "screen": "a98754ba"}
  ]
}
');
CREATE TABLE states (
            job TEXT NOT NULL, player TEXT NOT NULL, state TEXT NOT NULL, beat_at REAL NOT NULL, host TEXT NOT NULL,
            process TEXT NOT NULL, PRIMARY KEY (job, player));
INSERT INTO "states" VALUES('20261225-175850-d21a','','finished',1.79822154378900742532e+09,'elsewhere','31080 1798221522');
INSERT INTO "states" VALUES('20261225-175850-d21a','persona:completionist','finished',1.79822154378900742532e+09,'elsewhere','31080 1798221522');
INSERT INTO "states" VALUES('20261225-175850-d21a','bot:mapper','finished',1.79822154378900742532e+09,'elsewhere','31080 1798221522');
INSERT INTO "states" VALUES('20261225-175850-d21a','bot:completionist','finished',1.79822154378900742532e+09,'elsewhere','31080 1798221522');
INSERT INTO "states" VALUES('20261225-175850-d21a','bot:attacker','finished',1.79822154378900742532e+09,'elsewhere','31080 1798221522');
INSERT INTO "states" VALUES('20261225-175850-d21a','bot:secret hunter','finished',1.79822154378900742532e+09,'elsewhere','31080 1798221522');
INSERT INTO "states" VALUES('20261225-175850-d21a','bot:speedrunner','finished',1.79822154378900742532e+09,'elsewhere','31080 1798221522');
INSERT INTO "states" VALUES('20261225-175850-d21a','bot:recovery tester','finished',1.79822154378900742532e+09,'elsewhere','31080 1798221522');
CREATE TABLE summaries (job TEXT PRIMARY KEY, written INTEGER NOT NULL, record TEXT NOT NULL);
INSERT INTO "summaries" VALUES('20261225-175850-d21a',1,'{"question": "Is the way out clear?", "answer": "They managed.", "criteria": [{"text": "A way out is shown.", "verdict": "not tested", "persona": "", "step": null, "quote": "", "remark": ""}], "themes": [], "needs_humans": ["Whether it is fun, how it feels in the hand, and whether people would come back."], "model": "claude-sonnet-5-6"}');
CREATE TABLE timeline (
            id TEXT PRIMARY KEY, game TEXT NOT NULL, job TEXT, player TEXT NOT NULL, label TEXT NOT NULL,
            steps INTEGER NOT NULL, at REAL NOT NULL, replay TEXT NOT NULL);
INSERT INTO "timeline" VALUES('ea28a35240','8aa99e4c858a','20261225-175850-d21a','bot:mapper','best episode, 2 new states',1,1.79822154090219807624e+09,'{
  "format": 1,
  "game": {"command": ["sh", "doors.sh"], "keys": []},
  "build": "d82456b7b7b5cc5e",
  "seed": 1,
  "size": "80x24",
  "clock": "virtual",
  "pace": "turns",
  "steps": [
    {"line": "right"}
  ]
}
');
INSERT INTO "timeline" VALUES('59e5415edd','8aa99e4c858a','20261225-175850-d21a','bot:completionist','best episode, 1 new state',9,1.79822154092737150187e+09,'{
  "format": 1,
  "game": {"command": ["sh", "doors.sh"], "keys": []},
  "build": "d82456b7b7b5cc5e",
  "seed": 1,
  "size": "80x24",
  "clock": "virtual",
  "pace": "turns",
  "steps": [
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "right"}
  ]
}
');
INSERT INTO "timeline" VALUES('ccd38079c6','8aa99e4c858a','20261225-175850-d21a','bot:attacker','best episode, 0 new states',30,1.7982215409389965534e+09,'{
  "format": 1,
  "game": {"command": ["sh", "doors.sh"], "keys": []},
  "build": "d82456b7b7b5cc5e",
  "seed": 1,
  "size": "80x24",
  "clock": "virtual",
  "pace": "turns",
  "steps": [
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"},
    {"line": "left"}
  ]
}
');
INSERT INTO "timeline" VALUES('286fd62c8e','8aa99e4c858a','20261225-175850-d21a','persona:completionist','finished: Done.',0,1.79822154401777791971e+09,'{
  "format": 1,
  "game": {"command": ["sh", "doors.sh"], "keys": []},
  "build": "",
  "seed": 1,
  "size": "80x24",
  "clock": "virtual",
  "pace": "turns",
  "steps": []
}
');
INSERT INTO "timeline" VALUES('e0825aea13','8aa99e4c858a',NULL,'route','A wall',1,1.79822154402272081372e+09,'{
  "format": 1,
  "game": {"command": ["sh", "doors.sh"], "keys": []},
  "build": "d82456b7b7b5cc5e",
  "seed": 1,
  "size": "80x24",
  "clock": "virtual",
  "pace": "turns",
  "goal": {"name": "A wall", "pattern": "A wall"},
  "first_screen": "7067c45c",
  "steps": [
    {"line": "left", "screen": "a98754ba"}
  ]
}
');
CREATE TABLE triage (
    subject TEXT NOT NULL, revision INTEGER NOT NULL, mark TEXT NOT NULL, severity TEXT NOT NULL,
    notes TEXT NOT NULL, undoes_to INTEGER, at REAL NOT NULL, PRIMARY KEY (subject, revision));
INSERT INTO "triage" VALUES('c5795069',1,'confirmed','high','["Seen twice."]',0,1.79822154604698014254e+09);
COMMIT;
