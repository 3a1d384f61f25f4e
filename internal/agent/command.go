package agent

// command is any program that reads the prompt on stdin and answers on stdout.
// It has no flags that Dogged knows of, and no events.
type command struct{}

func (command) invoke(Request, *inputFiles) invocation { return invocation{} }

func (command) decode([]byte) []event { return nil }
