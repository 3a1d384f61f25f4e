package ledger

// setting names a number that the whole workspace shares.
type setting string

const (
	paused          setting = "paused"
	registryVersion setting = "registry-version"
)

func (l *Ledger) setting(name setting) (int64, error) {
	return oneOrZero(l.readers, value[int64], "SELECT value FROM settings WHERE name = ?", name)
}

func (t *tx) bump(name setting) {
	t.exec("INSERT INTO settings VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", name)
}

// Paused reports whether agent work is paused.
func (l *Ledger) Paused() (bool, error) {
	n, err := l.setting(paused)
	return n != 0, err
}

// SetPaused pauses or resumes all agent work.
func (l *Ledger) SetPaused(on bool) error {
	return l.write(l.durable, func(t *tx) { t.exec("REPLACE INTO settings VALUES (?, ?)", paused, on) })
}

// RegistryVersion changes whenever the anti-pattern registry or its archive does.
func (l *Ledger) RegistryVersion() (int64, error) { return l.setting(registryVersion) }
