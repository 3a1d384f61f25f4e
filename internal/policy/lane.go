package policy

// Lane is one of the ten fallback lanes, by its number.
type Lane int
