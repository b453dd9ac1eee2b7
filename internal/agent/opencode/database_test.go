package opencode

import (
	"crypto/sha256"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

func TestSecretsCannotBeReadAndNothingWritten(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	f.exec(`DROP TABLE part; CREATE VIEW part AS SELECT id, id AS message_id, value AS data FROM credential`)
	db, err := openDatabase(f.file)
	require.NoError(t, err)
	defer db.close()
	for _, query := range []string{
		"SELECT access_token FROM account", "SELECT count(*) FROM control_account", "SELECT value FROM credential",
		"SELECT secret FROM session_share", "SELECT data FROM part", "DELETE FROM session", "PRAGMA wal_checkpoint",
	} {
		_, err := db.texts(query)
		assert.ErrorIs(t, err, sqlite3.AUTH, query)
	}
}

func TestOneSessionIsAskedForByIndexes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, query := range []string{sessionQuery, childrenQuery, countQuery, removedQuery, partsQuery, messagesQuery, copiedQuery, newLayoutQuery} {
		plan, _, err := f.conn.Prepare("EXPLAIN QUERY PLAN " + query)
		require.NoError(t, err)
		require.True(t, plan.Step())
		assert.Regexp(t, `^SEARCH \w+ USING (COVERING )?INDEX`, plan.ColumnText(3), query)
		require.NoError(t, plan.Close())
	}
}

func TestReadingLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	require.NoError(t, f.conn.Close())
	f.only()
	files, err := filepath.Glob(f.file + "*")
	require.NoError(t, err)
	assert.Equal(t, []string{f.file}, files)
}

func TestAWriterThatStartsDuringAReadIsNoticed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	f.turn("Second")
	f.exec(`PRAGMA wal_checkpoint(truncate)`)
	_, err := f.reader.Read(f.path(), nil, func(*agent.Turn) error {
		f.exec(`UPDATE session SET title = hex(zeroblob(1e5)); PRAGMA wal_checkpoint(truncate)`)
		return nil
	})
	assert.ErrorIs(t, err, errChanged)
}

func TestAReaderAndAWriterDoNotWaitForEachOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	f.exec(`BEGIN IMMEDIATE`)
	f.turn("Not yet")
	_, err := f.reader.Read(f.path(), nil, func(turn *agent.Turn) error {
		assert.Equal(t, []string{"First"}, turn.Prompts)
		f.exec(`COMMIT`)
		_, _, err := f.conn.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
		return err
	})
	assert.NoError(t, err)
}

func TestADamagedDatabaseIsAnError(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for range 50 {
		f.turn("Again")
	}
	require.NoError(t, f.conn.Close())
	whole, err := os.ReadFile(f.file)
	require.NoError(t, err)
	random, failures := rand.New(rand.NewPCG(1, 2)), 0
	for range 100 {
		damaged := slices.Clone(whole)
		for range 200 {
			damaged[random.IntN(len(damaged))] = byte(random.Uint32())
		}
		require.NoError(t, os.WriteFile(f.file, damaged, 0o600))
		_, unlisted := f.reader.List(time.Time{})
		if _, _, err := readAll(f.reader, f.path(), nil); err != nil || unlisted != nil {
			failures++
		}
	}
	assert.NotZero(t, failures)

	require.NoError(t, os.WriteFile(f.file, whole[:len(whole)/2], 0o600))
	_, _, err = readAll(f.reader, f.path(), nil)
	require.Error(t, err)
	assert.Equal(t, f.path(), f.reader.Locate(f.session))
}

func TestAnOlderDatabaseIsRead(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.exec(`DROP TABLE event; DROP TABLE event_sequence; DROP TABLE session_message`)
	f.turn("First")
	for _, place := range []string{f.reader.home, f.file, f.path()} {
		files, err := New("").(reader).List(time.Time{}, place)
		require.NoError(t, err)
		assert.Equal(t, []agent.File{{Path: f.path(), Size: 1, ModTime: time.UnixMilli(f.now)}}, files)
	}
	assert.Equal(t, f.path(), f.reader.Main(f.file))
	assert.Equal(t, []string{"First"}, f.only().Prompts)
}

func TestAFileThatEndsWithinAPageIsAnError(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	require.NoError(t, f.conn.Close())
	info, err := os.Stat(f.file)
	require.NoError(t, err)
	require.NoError(t, os.Truncate(f.file, info.Size()-1024))
	_, _, err = readAll(f.reader, f.path(), nil)
	assert.ErrorIs(t, err, sqlite3.CORRUPT)
}

// copyInUse copies the files of the open database with some suffixes, and returns the copy's path.
func (f *fixture) copyInUse(suffixes ...string) string {
	path := filepath.Join(f.t.TempDir(), "a?b#c%41", "opencode.db")
	for _, suffix := range suffixes {
		samples.Write(f.t, path+suffix, startOf(f.file+suffix, unlimited))
	}
	return path
}

func contentsOf(t *testing.T, database string) map[string][sha256.Size]byte {
	t.Helper()
	items, err := os.ReadDir(filepath.Dir(database))
	require.NoError(t, err)
	sums := map[string][sha256.Size]byte{}
	for _, item := range items {
		sums[item.Name()] = sha256.Sum256([]byte(startOf(filepath.Join(filepath.Dir(database), item.Name()), unlimited)))
	}
	return sums
}

func TestACopyWithALogIsReadAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	copies := []string{f.copyInUse("", logSuffix)}
	if os.Geteuid() != 0 {
		protected := f.copyInUse("", logSuffix, indexSuffix)
		require.NoError(t, os.Chmod(protected+indexSuffix, 0o400))
		copies = append(copies, protected)
	}
	for _, path := range copies {
		before := contentsOf(t, path)
		turns, _, err := readAll(f.reader, filepath.Join(path, f.session), nil)
		require.NoError(t, err)
		assert.Equal(t, []string{"First"}, prompts(turns))
		assert.Equal(t, before, contentsOf(t, path))
	}
}

func TestALogThatChangesDuringAReadWithoutLocksIsNoticed(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.turn("First")
	path := f.copyInUse("", logSuffix)
	_, err := f.reader.Read(filepath.Join(path, f.session), nil, func(*agent.Turn) error {
		return os.Chtimes(path+logSuffix, time.Time{}, time.Unix(1, 0))
	})
	assert.ErrorIs(t, err, errChanged)
}

func TestAnotherProgramsDatabaseIsPassedOver(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.exec(`ATTACH %s AS other; CREATE TABLE other.notes (text); DETACH other`, filepath.Join(filepath.Dir(f.file), "opencode-notes.db"))
	files, err := f.reader.List(time.Time{})
	require.NoError(t, err)
	assert.Len(t, files, 1)
	assert.Empty(t, f.reader.Locate("ses_gone"))

	f.exec(`ALTER TABLE session RENAME TO chat`)
	_, err = f.reader.List(time.Time{})
	assert.Error(t, err, "opencode's own must have the table")
}

func TestTheStateFollowsWritesAndNotReads(t *testing.T) {
	t.Parallel()
	assert.Zero(t, reader{t.TempDir()}.State())
	f := newFixture(t)
	f.turn("First")
	f.exec(`PRAGMA wal_checkpoint(restart); UPDATE session SET title = 'a'`)
	before := f.reader.State()
	f.only()
	assert.Equal(t, before, f.reader.State())

	// The log is written over from its start, so its size stays.
	log := stateOf(f.file + logSuffix)
	f.exec(`UPDATE session SET title = 'b'`)
	require.NoError(t, os.Chtimes(f.file+logSuffix, time.Time{}, time.Unix(0, log.modified)))
	require.Equal(t, log, stateOf(f.file+logSuffix))
	assert.NotEqual(t, before, f.reader.State())

	require.NoError(t, f.conn.Close())
	before = f.reader.State()
	require.NoError(t, os.Chtimes(f.file, time.Time{}, time.Unix(1, 0)))
	assert.NotEqual(t, before, f.reader.State())
}
