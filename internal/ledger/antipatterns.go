package ledger

import (
	"encoding/json"
	"fmt"
	"time"

	"dogged/internal/policy"
	"dogged/internal/task"
)

const (
	selectRegistry = `SELECT fingerprint, task_type, inputs_hash, failure_kind, min(first_seen), max(last_seen) AS seen,
		sum(count) AS total, min(sample_evidence), approach FROM sightings `
	byFingerprint = " GROUP BY fingerprint "
)

func antiPatternColumns(a *task.AntiPattern) []any {
	return []any{
		&a.Fingerprint, &a.TaskType, &a.InputsHash, &a.FailureKind, timeColumn{&a.FirstSeen}, timeColumn{&a.LastSeen},
		&a.Count, &a.SampleEvidence, &a.Approach,
	}
}

func (t *tx) failure(f task.Failure) {
	if t.exec("INSERT INTO failures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, FALSE) ON CONFLICT DO NOTHING",
		f.TaskID, f.ApproachID, policy.Fingerprint(f.TaskType, f.InputsHash, f.Kind), f.TaskType, f.InputsHash, f.Kind,
		f.GoalHash, f.Slug, f.Evidence, f.TS.UnixMilli()) {
		t.bump(registryVersion)
	}
}

// AntiPatterns returns the registry, the most frequent first. Failures count from the moment they
// are recorded, filed or not.
func (l *Ledger) AntiPatterns() ([]task.AntiPattern, error) {
	return all(l.readers, antiPatternColumns, selectRegistry+byFingerprint+"ORDER BY total DESC, seen DESC")
}

// AntiPatternsOf returns the entries for one goal, the most frequent first.
func (l *Ledger) AntiPatternsOf(taskType policy.Class, goalHash string) ([]task.AntiPattern, error) {
	return all(l.readers, antiPatternColumns,
		selectRegistry+"WHERE goal_hash = ? AND task_type = ?"+byFingerprint+"ORDER BY total DESC, seen DESC", goalHash, taskType)
}

// RegistryUpdate counts what UpdateRegistry did, or has to do.
type RegistryUpdate struct {
	Filed    int `json:"filed"`
	Archived int `json:"archived"`
}

// RegistryBacklog counts the unfiled failures, and the entries last seen before expiry.
func (l *Ledger) RegistryBacklog(expiry time.Time) (RegistryUpdate, error) {
	return registryBacklog(l.readers, expiry)
}

func registryBacklog(q querier, expiry time.Time) (RegistryUpdate, error) {
	return one(q, func(u *RegistryUpdate) []any { return []any{&u.Filed, &u.Archived} },
		`SELECT (SELECT count(*) FROM failures WHERE NOT filed), (SELECT count(*) FROM antipatterns WHERE last_seen <= ?)`, expiry.UnixMilli())
}

// UpdateRegistry files the new failures, then archives the entries last seen before expiry.
func (l *Ledger) UpdateRegistry(expiry time.Time) (update RegistryUpdate, err error) {
	err = l.write(l.durable, func(t *tx) {
		backlog, err := registryBacklog(t, expiry)
		t.fail(err)
		t.exec(`INSERT INTO antipatterns
			SELECT fingerprint, task_type, inputs_hash, failure_kind, goal_hash, approach, evidence, ts, ts, 1 FROM failures WHERE NOT filed
			ON CONFLICT DO UPDATE SET count = count + 1, first_seen = min(first_seen, excluded.first_seen), last_seen = max(last_seen, excluded.last_seen)`)
		t.exec("UPDATE failures SET filed = TRUE WHERE NOT filed")

		expired, err := all(t, antiPatternColumns, selectRegistry+"WHERE last_seen <= ?"+byFingerprint, expiry.UnixMilli())
		t.fail(err)
		for _, entry := range expired {
			t.exec("INSERT INTO antipatterns_archive (data) VALUES (?)", asJSON(entry))
			t.exec("DELETE FROM antipatterns WHERE fingerprint = ?", entry.Fingerprint)
		}
		t.bump(registryVersion)
		update = RegistryUpdate{Filed: backlog.Filed, Archived: len(expired)}
	})
	return update, err
}

// ArchivedAntiPatterns returns the archive as JSON, oldest first.
func (l *Ledger) ArchivedAntiPatterns() ([]json.RawMessage, error) {
	return all(l.readers, asIs, "SELECT data FROM antipatterns_archive ORDER BY seq")
}

// ForgetAntiPattern removes the one entry whose fingerprint starts with prefix, and returns it.
func (l *Ledger) ForgetAntiPattern(prefix string) (task.AntiPattern, error) {
	matches, err := all(l.readers, antiPatternColumns, selectRegistry+"WHERE instr(fingerprint, lower(?)) = 1"+byFingerprint, prefix)
	switch {
	case err != nil:
		return task.AntiPattern{}, err
	case len(matches) == 0 || prefix == "":
		return task.AntiPattern{}, fmt.Errorf("anti-pattern %q %w: `dogged antipatterns` lists the fingerprints", prefix, ErrNotFound)
	case len(matches) > 1:
		return task.AntiPattern{}, fmt.Errorf("%d fingerprints start with %q: give more of it", len(matches), prefix)
	}
	return matches[0], l.write(l.durable, func(t *tx) {
		t.exec("DELETE FROM antipatterns WHERE fingerprint = ?", matches[0].Fingerprint)
		t.exec("UPDATE failures SET filed = TRUE WHERE NOT filed AND fingerprint = ?", matches[0].Fingerprint)
		t.bump(registryVersion)
	})
}
