package login

import (
	"fmt"
	"net"
)

// Listen binds a loopback port: the preferred one, or a free one if that is 0
// or cannot be had. The port is held from then on, so two processes that start
// together never choose the same one.
func Listen(preferredPort int) (net.Listener, error) {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", preferredPort))
	if err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("open a loopback port: %w", err)
	}
	return listener, nil
}
