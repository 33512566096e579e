-- A column named `body` holds the JSON of the value that its table's comment names.

-- What is true of the whole folder. `settings.py` lists the names.
CREATE TABLE setting (name TEXT PRIMARY KEY, body TEXT NOT NULL);

-- The bytes of every file, compressed, by their hash.
CREATE TABLE blob (hash TEXT PRIMARY KEY, content BLOB NOT NULL);

-- Sender
CREATE TABLE sender (id TEXT PRIMARY KEY, body TEXT NOT NULL);

-- Attempt. `files` is its tree, as StoredFiles, and `tree` a hash of that and its time.
CREATE TABLE attempt (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  sender TEXT NOT NULL REFERENCES sender,
  tree TEXT NOT NULL,
  body TEXT NOT NULL,
  files TEXT NOT NULL,
  UNIQUE (sender, tree)
);

-- The attempts that a source held for a sender when it was last read.
CREATE TABLE sighting (
  source TEXT, sender TEXT REFERENCES sender, attempts TEXT NOT NULL, PRIMARY KEY (source, sender)
);

-- Reading, as a selector made it, with any file that a marker chose.
CREATE TABLE reading (
  attempt INTEGER REFERENCES attempt ON DELETE CASCADE,
  selector TEXT,
  chosen TEXT,
  body TEXT NOT NULL,
  PRIMARY KEY (attempt, selector, chosen)
);

-- Student
CREATE TABLE student (id TEXT PRIMARY KEY, has_mark INTEGER NOT NULL, body TEXT NOT NULL);

-- Whom each label in a decision stands for.
CREATE TABLE alias (
  student TEXT, label TEXT, is_team INTEGER NOT NULL, PRIMARY KEY (student, label)
);
CREATE INDEX alias_by_label ON alias (label);

-- Allowance, from a term. Someone whom only the term knows is named there.
CREATE TABLE allowance (student TEXT PRIMARY KEY, body TEXT NOT NULL);

-- RunScores, and its Feedback, compressed. `opened` is that with the hidden cases explained.
CREATE TABLE run (key TEXT PRIMARY KEY, body TEXT NOT NULL, feedback BLOB, opened BLOB);

-- One step of a marker, or one row of a spreadsheet. For a row, `marker` is the file's path, `row`
-- its line, and `is_deleted` says that no file has it any more.
CREATE TABLE step (
  number INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  marker TEXT NOT NULL,
  time TEXT NOT NULL,
  undoes TEXT NOT NULL DEFAULT '',
  row INTEGER NOT NULL DEFAULT 0,
  is_deleted INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX step_by_undone ON step (undoes);
CREATE INDEX step_by_marker ON step (marker, number);

-- Decision. `about` is the Target that it was found to have, if it came without one.
CREATE TABLE decision (
  id TEXT PRIMARY KEY,
  step TEXT NOT NULL REFERENCES step (id),
  action TEXT NOT NULL,
  body TEXT NOT NULL,
  about TEXT
);
CREATE INDEX decision_by_step ON decision (step);
CREATE INDEX decision_by_action ON decision (action, about);

-- Two indexes into a decision's body: whom it names, and what it replaces.
CREATE TABLE named (label TEXT, decision TEXT REFERENCES decision, PRIMARY KEY (label, decision));
CREATE INDEX named_by_decision ON named (decision);
CREATE TABLE replaced (decision TEXT, by_step TEXT REFERENCES step (id), PRIMARY KEY (decision, by_step));

CREATE VIEW standing_decision AS
SELECT decision.*, marker, time, row
FROM decision JOIN step ON step.id = decision.step
WHERE action != 'withdraw' AND NOT is_deleted
  AND NOT EXISTS (SELECT 1 FROM step AS undo WHERE undo.undoes = decision.step)
  AND NOT EXISTS (
    SELECT 1 FROM replaced WHERE replaced.decision = decision.id
      AND NOT EXISTS (SELECT 1 FROM step AS undo WHERE undo.undoes = replaced.by_step)
  );

-- How each marker's file looked when it last agreed with the record.
CREATE TABLE marker_file (name TEXT PRIMARY KEY, signature TEXT NOT NULL);

-- Delivery
CREATE TABLE delivery (
  number INTEGER PRIMARY KEY, student TEXT NOT NULL, destination TEXT NOT NULL, body TEXT NOT NULL
);
CREATE INDEX delivery_by_student ON delivery (student, number);

-- Answer, the early feedback that an attempt was given.
CREATE TABLE answer (
  attempt INTEGER PRIMARY KEY REFERENCES attempt ON DELETE CASCADE, body TEXT NOT NULL
);

-- The latest change to each student's facts, or under '' to everyone's. Readers follow it.
CREATE TABLE change (number INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT NOT NULL UNIQUE);
