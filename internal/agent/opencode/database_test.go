package opencode

import (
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
