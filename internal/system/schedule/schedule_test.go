//go:build unix

package schedule_test

import (
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/git-diary/git-diary/internal/system/sandbox"
	"github.com/git-diary/git-diary/internal/system/schedule"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

const awkward = `it's "50%" $HOME \\ <&> 일기`

// standIns keep their state in the folder $state. A file fail-NAME there makes one fail.
var standIns = map[string]string{
	"systemctl": "",
	"crontab": `if [ "$1" = - ]; then exec /bin/cat >"$state/table"; fi
[ -e "$state/table" ] || { echo "no crontab for dev" >&2; exit 1; }
exec /bin/cat "$state/table"`,
	"launchctl": `case $1 in print) [ -s "$state/on" ];; bootout) : >"$state/on";; bootstrap) echo 1 >"$state/on";; esac`,
	"schtasks":  `case $1 in /Query) [ -s "$state/on" ];; /Delete) : >"$state/on";; /Create) echo 1 >"$state/on";; esac`,
}

type machine struct {
	sandbox.Machine
	schedule.Scheduler
	job schedule.Job
}

// newMachine leaves nothing on PATH but the stand-ins, so no real scheduler can be reached.
func newMachine(t *testing.T, system string) machine {
	t.Helper()
	m := sandbox.New(t, "Dev")
	script := func(path, text string) string {
		path = m.Write(path, "#!/bin/sh\nstate='"+m.Home+"'\n"+text+"\n")
		require.NoError(t, os.Chmod(path, 0o755))
		return path
	}
	for name, body := range standIns {
		script("bin/"+name, fmt.Sprintf(`echo %[1]s "$@" >>"$state/calls"
if [ -e "$state/fail-%[1]s" ]; then echo "access denied" >&2; exit 1; fi
%s`, name, body))
	}
	t.Setenv("PATH", m.Path("bin"))
	program := script(awkward+"/git-diary", `printf '%s|' "$@" "$NOTE" "$PATH"`)
	if system == "windows" {
		program = `C:\Program Files\git-diary.exe` // no path there holds a double quote
	}
	return machine{m, schedule.Scheduler{Home: m.Path(awkward), System: system},
		schedule.Job{Name: "sync", Program: program, Args: []string{"sync", "a b"}, Every: 15 * time.Minute}}
}

func (m machine) install(t *testing.T) []string {
	t.Helper()
	files, err := m.Install(t.Context(), m.job)
	require.NoError(t, err)
	return files
}

var systems = map[string]string{"systemd": "systemctl", "cron": "crontab", "launchd": "launchctl", "windows": "schtasks"}

func TestInstallAndRemove(t *testing.T) {
	for system := range systems {
		t.Run(system, func(t *testing.T) {
			m := newMachine(t, system)
			preview, err := m.Preview(m.job)
			require.NoError(t, err)
			assert.NoFileExists(t, m.Path("calls"))
			assert.False(t, m.Installed("sync"))

			files := m.install(t)
			assert.Equal(t, files, m.install(t))
			assert.True(t, m.Installed("sync"))
			for _, path := range files {
				assert.Contains(t, preview, path)
				info, err := os.Stat(path)
				require.NoError(t, err)
				assert.Equal(t, os.FileMode(0o600), info.Mode())
			}

			require.NoError(t, m.Remove(t.Context(), "sync"))
			assert.False(t, m.Installed("sync"))
			for _, path := range files {
				assert.NoFileExists(t, path)
			}
			require.NoError(t, m.Remove(t.Context(), "sync"))
		})
	}
}

func TestAJobsVariablesAreReadBack(t *testing.T) {
	for system := range systems {
		t.Run(system, func(t *testing.T) {
			m, value := newMachine(t, system), awkward
			if system == "windows" {
				value = strings.ReplaceAll(value, `"`, "")
			}
			assert.Nil(t, m.Variables(t.Context(), "sync"))
			m.job.Env = []string{"NOTE=" + value, "EMPTY=", "PATH=a=b"}
			m.install(t)
			assert.Equal(t, map[string]string{"NOTE": value, "EMPTY": "", "PATH": "a=b"}, m.Variables(t.Context(), "sync"))
		})
	}
}

func TestUnitsGoWhereSystemdLooks(t *testing.T) {
	for _, folder := range []string{"dotfiles", ".config"} {
		m := newMachine(t, "systemd")
		m.Scheduler.Home = m.Machine.Home
		t.Setenv("XDG_CONFIG_HOME", m.Path("dotfiles"))
		units := m.Path(folder + "/systemd/user")
		m.Write("bin/systemctl", fmt.Sprintf("#!/bin/sh\n[ \"$2\" != show ] || echo '%s.control %[1]s /etc/systemd/user'\n", units))
		assert.Equal(t, units, filepath.Dir(m.install(t)[0]))
		assert.True(t, m.Installed("sync"))
	}
}

func TestARefusedJobLeavesTheEarlierOne(t *testing.T) {
	for system, program := range systems {
		t.Run(system, func(t *testing.T) {
			m := newMachine(t, system)
			failing := m.Write("fail-"+program, "")
			_, err := m.Install(t.Context(), m.job)
			require.ErrorContains(t, err, "access denied")
			require.NoError(t, os.Remove(failing))
			assert.False(t, m.Installed("sync"))

			path := m.install(t)[0]
			before := m.Read(path)
			m.Write(failing, "")
			m.job.Args = []string{"other"}
			_, err = m.Install(t.Context(), m.job)
			require.Error(t, err)
			assert.Equal(t, before, m.Read(path))
		})
	}
}

func TestTimes(t *testing.T) {
	const hour, minute = "<key>Hour</key><integer>", "<key>Minute</key><integer>"
	for _, test := range []struct {
		every time.Duration
		at    string
		want  map[string]string
	}{
		{20 * time.Minute, "", map[string]string{"systemd": "*-*-* *:00,20,40:00\nPersistent=true", "cron": "\n0,20,40 * * * * ", "launchd": "<dict>" + minute + "40<", "windows": "PT20M"}},
		{time.Hour, "", map[string]string{"systemd": " *:00:00", "cron": "\n0 * * * * ", "launchd": "<dict>" + minute + "0<", "windows": "PT60M"}},
		{8 * time.Hour, "", map[string]string{"systemd": " 00,08,16:00:00", "cron": "\n0 0,8,16 * * * ", "launchd": hour + "16</integer>" + minute + "0<", "windows": "PT480M"}},
		{24 * time.Hour, "", map[string]string{"systemd": " 00:00:00", "cron": "\n0 0 * * * ", "windows": "T00:00:00</StartBoundary>\n      <ScheduleByDay>"}},
		{0, "23:30", map[string]string{"systemd": " 23:30:00", "cron": "\n30 23 * * * ", "launchd": hour + "23</integer>" + minute + "30<", "windows": "T23:30:00<"}},
		{0, " 7:05", map[string]string{"systemd": " 07:05:00", "cron": "\n5 7 * * * "}},
	} {
		for system, want := range test.want {
			preview, err := schedule.Scheduler{Home: "/home/dev", System: system}.Preview(schedule.Job{Name: "x", Program: "/bin/x", Every: test.every, At: test.at})
			require.NoError(t, err)
			assert.Contains(t, preview, want)
		}
	}
}

func TestBadJobsAreRefused(t *testing.T) {
	m := newMachine(t, "cron")
	for want, spoil := range map[string]func(*schedule.Job){
		"cannot name a job":  func(j *schedule.Job) { j.Name = "../x" },
		"absolute path":      func(j *schedule.Job) { j.Program = "git-diary" },
		"cannot hold":        func(j *schedule.Job) { j.Args = []string{"a\nb"} },
		`cannot set "A B"`:   func(j *schedule.Job) { j.Env = []string{"A B=secret"} },
		"either an interval": func(j *schedule.Job) { j.At = "10:00" },
		"like 23:30":         func(j *schedule.Job) { j.At, j.Every = "25:00", 0 },
		"every 45m0s":        func(j *schedule.Job) { j.Every = 45 * time.Minute },
		"every 30s":          func(j *schedule.Job) { j.Every = 30 * time.Second },
		"every 48h":          func(j *schedule.Job) { j.Every = 48 * time.Hour },
		"every -1m":          func(j *schedule.Job) { j.Every = -time.Minute },
	} {
		job := m.job
		spoil(&job)
		_, err := m.Install(t.Context(), job)
		require.ErrorContains(t, err, want)
	}
	m.System = "at"
	require.ErrorContains(t, m.Remove(t.Context(), "sync"), "choose systemd, cron")
	assert.NoFileExists(t, m.Path("calls"))
}

func TestCronKeepsOtherLines(t *testing.T) {
	m := newMachine(t, "cron")
	const others = "MAILTO=dev\n# 1 1 * * * old # git-diary-sync\n\n0 5 * * * backup # git-diary-sync-2\n"
	m.Write("table", others)
	m.install(t)
	m.job.Every = time.Hour
	m.install(t)
	assert.Regexp(t, `^`+regexp.QuoteMeta(others)+`0 \* \* \* \* .*\n$`, m.Read("table"))
	require.NoError(t, m.Remove(t.Context(), "sync"))
	assert.Equal(t, others, m.Read("table"))
}

func TestCronRunsTheExactCommand(t *testing.T) {
	m := newMachine(t, "cron")
	m.job.Args, m.job.Env = []string{awkward, ""}, []string{"NOTE=" + awkward}
	log := strings.TrimSuffix(m.install(t)[0], ".sh") + ".log"
	command := strings.SplitN(m.Read("table"), " ", 6)[5]
	assert.NotRegexp(t, `[^\\]%`, command)
	for _, cron := range []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer(`\%`, "%"), strings.NewReplacer(`\%`, "%", `\\`, `\`)} {
		m.Write(log, "")
		m.Run("/bin/sh", "-c", cron.Replace(command))
		assert.Equal(t, awkward+"||"+awkward+"|"+m.Path("bin")+"|", m.Read(log))
	}
}

func TestCronIsTheFallbackAndNeverRunsBesideSystemd(t *testing.T) {
	if runtime.GOOS == "darwin" {
		t.Skip("launchd is the default")
	}
	m := newMachine(t, "")
	noManager := m.Write("fail-systemctl", "")
	m.install(t)
	assert.Contains(t, m.Read("table"), "git-diary-sync")

	require.NoError(t, os.Remove(noManager))
	assert.Len(t, m.install(t), 2)
	assert.Contains(t, m.Read("calls"), "systemctl --user enable git-diary-sync.timer")
	assert.Empty(t, m.Read("table"))

	require.NoError(t, os.RemoveAll(m.Path("bin")))
	_, err := m.Install(t.Context(), m.job)
	require.ErrorContains(t, err, "install cron")
}

func TestSystemdAcceptsTheUnits(t *testing.T) {
	analyze, missing := exec.LookPath("systemd-analyze")
	m := newMachine(t, "systemd")
	m.Scheduler.Home = m.Machine.Home
	m.job.Args, m.job.Env = []string{`%h $A "\`, ";"}, []string{`NOTE=%h $A "\`}
	plain := m.Path("50% of bin/git-diary")
	require.NoError(t, os.MkdirAll(filepath.Dir(plain), 0o755))
	require.NoError(t, os.Link(m.job.Program, plain))
	for _, m.job.Program = range []string{m.job.Program, plain} {
		files := m.install(t)
		assert.Contains(t, m.Read(files[0]), `git-diary" "%%h $$A \"\\" ";"`+"\n")
		assert.Contains(t, m.Read(files[0]), `Environment="NOTE=%%h $A \"\\"`+"\n")
		if missing == nil {
			result := m.With("XDG_RUNTIME_DIR="+t.TempDir()).Try(analyze, "--user", "--man=no", "verify", files[0], files[1])
			assert.Zero(t, result.Exit, result.Stderr)
			assert.NotContains(t, result.Stderr, "git-diary-sync")
		}
	}
}

func TestLaunchdGetsTheExactWords(t *testing.T) {
	m := newMachine(t, "launchd")
	m.job.Args, m.job.Env = []string{awkward}, []string{"NOTE=" + awkward}
	path := m.install(t)[0]
	var list struct {
		Words  []string `xml:"dict>array>string"`
		Values []string `xml:"dict>dict>string"`
	}
	require.NoError(t, xml.Unmarshal([]byte(m.Read(path)), &list))
	assert.Equal(t, []string{m.job.Program, awkward}, list.Words)
	assert.Equal(t, []string{awkward, m.Path("bin")}, list.Values)
	m.install(t)
	assert.Regexp(t, `(?s)bootstrap gui/\d+ .*bootout gui/\d+/local.git-diary-sync.*bootstrap`, m.Read("calls"))
}

func TestWindowsTask(t *testing.T) {
	m := newMachine(t, "windows")
	m.job.Program, m.job.Args, m.job.Env = `C:\R&D 100%\git-diary.exe`, []string{"--home", `D:\일기\`}, []string{"A=%b%"}
	files := m.install(t)
	assert.Contains(t, m.Read(files[0]), "set \"A=%%b%%\"\r\n"+`"C:\R&D 100%%\git-diary.exe" "--home" "D:\일기\\" <nul`)

	var task struct {
		Dir     string `xml:"Actions>Exec>WorkingDirectory"`
		CatchUp bool   `xml:"Settings>StartWhenAvailable"`
	}
	decoder := xml.NewDecoder(unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder().Reader(strings.NewReader(m.Read(files[1]))))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	require.NoError(t, decoder.Decode(&task))
	assert.Equal(t, filepath.Dir(files[0]), task.Dir)
	assert.True(t, task.CatchUp)

	m.job.Args = []string{`a"&b`}
	_, err := m.Preview(m.job)
	require.ErrorContains(t, err, "double quote")
}
