// Package policy holds every rule of Dogged as a pure function: profiles, verdicts, the next
// step, the Blocker Test, the repair budget, failover and admission. It does no I/O, reads no
// clock and imports no Temporal, so workflows may call all of it.
package policy
