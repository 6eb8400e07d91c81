/**
 * What git, container clients and installers need to find their settings, servers and certificates. A model's key may
 * have any name, so the variables that pass are listed, and not those that do not.
 */
const NEEDED = [
  /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|LANG|LANGUAGE|LC_\w+|TMPDIR|TEMP|TMP|XDG_\w+|(DY)?LD_LIBRARY_PATH)$/,
  /^(PATHEXT|COMSPEC|SYSTEMROOT|SYSTEMDRIVE|WINDIR|USERPROFILE|USERNAME|HOMEDRIVE|HOMEPATH|(LOCAL)?APPDATA|PROGRAM\w+)$/,
  /^((HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|(CURL|REQUESTS)_CA_BUNDLE|NETRC)$/,
  /^((GIT|GCM|SSH)_\w+|DISPLAY|DBUS_SESSION_BUS_ADDRESS)$/,
  /^((DOCKER|PODMAN|CONTAINERS?)_\w+|REGISTRY_AUTH_FILE|STORAGE_(DRIVER|OPTS))$/,
  /^((PIP|CONDA|MAMBA|PYENV|ASDF|MISE)_\w+|CONDARC|MAMBARC|GO[A-Z\d]+)$/,
];

/** A key whose name starts like a tool's setting. `GIT_SSL_KEY` names a file. */
const SECRET = /(API_?KEY|ACCESS_KEY|TOKEN|SECRET|PASSWORD)$/;

/** The part of our environment that the programs we start inherit. */
export function inheritedEnvironment(): Record<string, string | undefined> {
  const isInherited = (name: string): boolean => NEEDED.some((pattern) => pattern.test(name)) && !SECRET.test(name);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => isInherited(name.toUpperCase())));
}
