package worker

import "context"

func (s *steward) notify(context.Context) error { return nil }
