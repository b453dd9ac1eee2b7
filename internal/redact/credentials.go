package redact

import (
	"path"
	"strings"
)

var (
	isCredentialsName = wordSet(`.env .envrc .flaskenv .dev.vars .netrc _netrc .npmrc .yarnrc.yml .pypirc .pgpass pgpass.conf .pg_service.conf
		.my.cnf .mylogin.cnf .git-credentials .htpasswd .dockercfg .s3cfg .boto .passwd-s3fs .vault-token .vault_pass .vault-password
		.terraformrc terraform.rc credentials.tfrc.json .databrickscfg .sentryclirc .secrets .authinfo rclone.conf kubeconfig
		credentials.json .credentials.json credentials.toml credentials.yml credentials.yaml credentials.csv oauth_creds.json
		application_default_credentials.json secrets.json secrets.yml secrets.yaml secrets.toml secrets.ini secrets.properties
		key.properties keystore.properties local.settings.json wp-config.php secring.gpg`)
	isCredentialsType = wordSet(`.env .pem .key .p8 .p12 .pfx .pkcs12 .jks .keystore .ppk .kdbx .keytab .ovpn .kubeconfig .tfstate .tfvars
		.publishsettings`)
	// isCredentialsPlace knows files by their folder and name.
	isCredentialsPlace = wordSet(`.aws/credentials .aws/config .kube/config .docker/config.json containers/auth.json gh/hosts.yml .config/hub
		glab-cli/config.yml .cargo/credentials .gem/credentials git/credentials composer/auth.json .m2/settings.xml
		.gradle/gradle.properties .fly/config.yml huggingface/token etc/shadow etc/gshadow etc/environment
		kubernetes/admin.conf k3s/k3s.yaml age/keys.txt`)
	// isCredentialsFolder knows folders, by one name or two, that hold little else.
	isCredentialsFolder = wordSet(`.ssh .gnupg .password-store .azure .secrets .config/gcloud .aws/sso .aws/cli run/secrets ssl/private
		etc/wireguard`)
	isPublicInSSH = wordSet("config known_hosts known_hosts.old authorized_keys allowed_signers")
	isSampleWord  = wordSet("example examples sample template tmpl tpl dist defaults schema")
	isCopySuffix  = wordSet(".bak .backup .old .orig .save .tmp .local")
	isSourceType  = wordSet(".go .js .mjs .cjs .ts .mts .tsx .jsx .py .rb .rs .md")
	// isMember knows code that reads like the name of such a file.
	isMember = wordSet("process.env import.meta.env deno.env bun.env os.env c.env this.env self.env")
)

// HoldsCredentials reports whether a file does so by its kind.
func HoldsCredentials(name string) bool {
	name = strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
	dir, base := path.Split(strings.TrimSuffix(name, "~"))
	if isCredentialsFile(base) {
		return true
	}
	if dir == "" || strings.HasSuffix(base, ".pub") || isPublicInSSH(base) && strings.HasSuffix(dir, ".ssh/") {
		return isCredentialsFolder(base)
	}
	if base == "auth.json" && strings.HasPrefix(path.Base(dir), ".") && strings.Trim(path.Base(dir), ".") != "" { // a tool's own folder
		return true
	}
	if base == "environ" && strings.Contains(dir, "proc/") {
		return true
	}
	// Each name in the path, alone and with the one before it.
	before, start := 0, 0
	for part := range strings.SplitSeq(name, "/") {
		end := start + len(part)
		pair := name[before:end]
		if isCredentialsFolder(part) || isCredentialsFolder(pair) || end == len(name) && isCredentialsPlace(pair) {
			return true
		}
		before, start = start, end+1
	}
	return false
}

func isCredentialsFile(base string) bool {
	if !isCredentialsName(base) && isCopySuffix(path.Ext(base)) {
		base = strings.TrimSuffix(base, path.Ext(base))
	}
	kind := path.Ext(base)
	var holds bool
	switch {
	case isCredentialsName(base):
		return true
	case isSourceType(kind), kind == ".pub":
	case kind == ".pem":
		holds = !isCertificate(base)
	case kind == ".json" && anyOf(strings.HasPrefix, base, "client_secret", "service-account", "service_account", "serviceaccount"):
		holds = true
	default:
		holds = isCredentialsType(kind) && !isMember(base) ||
			anyOf(strings.HasPrefix, base, ".env.", ".env-", ".env_", ".envrc.", ".dev.vars.", "kubeconfig.", "kubeconfig-") ||
			anyOf(strings.HasPrefix, base, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_") ||
			anyOf(strings.Contains, base, ".tfstate.", ".tfvars.", "-firebase-adminsdk-", "-credentials.json", "_accesskeys.csv")
	}
	return holds && !hasPart(base, isSampleWord)
}

var isPublicWord = wordSet("cert certs certificate cacert ca chain fullchain bundle pub pubkey public csr crl dhparam")

func isCertificate(base string) bool {
	isPrivate := strings.Contains(base, "priv") || strings.Contains(base, "key") && !strings.Contains(base, "pub")
	return !isPrivate && hasPart(base, isPublicWord)
}

func hasPart(name string, test func(string) bool) bool {
	// A key for example.com is no example.
	for part := range parts(strings.ReplaceAll(name, "example.com", "")) {
		if test(part) {
			return true
		}
	}
	return false
}

// mayMatchCredentials reports whether a shell's pattern is likely to take in such a file.
func mayMatchCredentials(pattern string) bool {
	dir, base := path.Split(pattern)
	for name := range strings.FieldsSeq(".env .env.local .netrc .npmrc id_rsa id_ed25519 credentials config config.json hosts.yml environ terraform.tfstate") {
		// A shell leaves out hidden files, and a bare star says nothing of any but the folder's own.
		isMeant := strings.HasPrefix(base, name[:1]) || name[0] != '.' && !HoldsCredentials(name) || base != "*" && strings.Contains(name, strings.Trim(base, "*"))
		if matched, _ := path.Match(base, name); matched && isMeant && HoldsCredentials(dir+name) {
			return true
		}
	}
	return false
}
