package sandbox

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// Credentials lists the usual credential stores of the user with this home,
// and the sockets that sign or run things on their behalf. It leaves out what
// the agent CLIs keep for signing in, and package managers' settings, which
// builds need.
func Credentials(home string) []string {
	runtimeDir := cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), fmt.Sprintf("/run/user/%d", os.Getuid()))
	return slices.Concat(
		under(home, ".ssh", ".gnupg", ".aws", ".azure", ".oci", ".kube", ".docker", ".netrc", ".git-credentials",
			".git-credential-cache", ".cache/git/credential", ".pgpass", ".pypirc", ".vault-token", ".password-store",
			".cargo/credentials.toml", ".gem/credentials", ".terraform.d/credentials.tfrc.json", ".local/share/keyrings"),
		underConfig(home, "gh", "hub", "glab-cli", "gcloud", "doctl", "op", "rclone", "git/credentials"),
		under(runtimeDir, "bus", "systemd", "gnupg", "keyring", "gcr", "openssh_agent", "docker.sock", "podman"),
		under("/run", "docker.sock", "podman", "containerd"),
		under(cmp.Or(os.Getenv("TMUX_TMPDIR"), "/tmp"), fmt.Sprintf("tmux-%d", os.Getuid())),
		namedBy("SSH_AUTH_SOCK", "GNUPGHOME", "GH_CONFIG_DIR", "AWS_SHARED_CREDENTIALS_FILE"),
	)
}

// TemporalKeys lists where the keys to an outside Temporal service are kept.
func TemporalKeys(home string) []string {
	return append(underConfig(home, "temporalio", "dogged"),
		namedBy("TEMPORAL_CONFIG_FILE", "TEMPORAL_TLS_CLIENT_KEY_PATH", "TEMPORAL_TLS_CLIENT_CERT_PATH")...)
}

// StartupFiles lists the files through which a command could have its code run
// later, outside the jail, by the user with this home.
func StartupFiles(home string) []string {
	return slices.Concat(
		under(home, ".gitconfig", ".profile", ".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases",
			".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout", ".xprofile", ".local/share/systemd"),
		underConfig(home, "git", "fish", "systemd", "environment.d", "autostart"),
		namedBy("GIT_CONFIG_GLOBAL"),
	)
}

func under(dir string, names ...string) []string {
	if !filepath.IsAbs(dir) {
		return nil
	}
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// underConfig covers both places, since not every program heeds XDG_CONFIG_HOME.
func underConfig(home string, names ...string) []string {
	return append(under(filepath.Join(home, ".config"), names...), under(os.Getenv("XDG_CONFIG_HOME"), names...)...)
}

// namedBy returns the paths in the given environment variables.
func namedBy(variables ...string) []string {
	var paths []string
	for _, variable := range variables {
		// The null device is the usual way to say "no such file", and must stay as it is.
		if path := os.Getenv(variable); filepath.IsAbs(path) && path != os.DevNull {
			paths = append(paths, path)
		}
	}
	return paths
}
