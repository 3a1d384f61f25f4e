package worker

import "context"

func (s *steward) tendSweeps(context.Context) error { return nil }
