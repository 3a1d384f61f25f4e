package fetch

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"
)

func TestOnlyOrdinaryAddressesArePublic(t *testing.T) {
	for address := range strings.FieldsSeq(`1.1.1.1 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
		2606:4700::1111 2001:4860::1 ::ffff:1.1.1.1 64:ff9b::101:101`) {
		assert.True(t, isPublic(netip.MustParseAddr(address)), address)
	}
	for address := range strings.FieldsSeq(`0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.255.0.9
		168.63.129.16 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.19.0.1
		198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:10.0.0.1 64:ff9b::7f00:1
		64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:7f00:1:: 3fff::1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1
		ff02::1 2606:4700::1111%eth0`) {
		assert.False(t, isPublic(netip.MustParseAddr(address)), address)
	}
	assert.False(t, isPublic(netip.Addr{}))
}

func TestAnIPv4AddressIsJudgedAlikeInEverySpelling(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		addr := netip.AddrFrom4([4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "address")))
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			assert.Equal(t, isPublic(addr), isPublic(netip.MustParseAddr(prefix+addr.String())))
		}
	})
}

func TestNewGuardNamesHostsWithTheirPorts(t *testing.T) {
	guard := NewGuard("http://Wiki.Test/a", "https://wiki.test", "http://user@[::1]:81/", "ftp://files.test", "", "::")
	assert.Equal(t, map[string]bool{"wiki.test:80": true, "wiki.test:443": true, "[::1]:81": true}, guard.named)
}
