package ticket

import "strings"

// Each list is in lower case, with a space on both sides of each word. Constants cost a hook nothing.
const (
	// standards are never a key, in any case.
	standards = " aes agpl ansi ascii bcp bsd cc cp covid crc cve cwe des din ecma ed fips gfdl ghsa gmt gpl hmac hs iec ieee ipv iso jep " +
		"jsr koi latin lgpl md mpl nist pep pkcs rfc rs rsa rustsec secp sha soc ucs utc utf wcag win windows "

	// counted are what people number, or date.
	counted = " alpha apr april attempt aug august backup batch beta bugfix build chapter copy day dec december demo draft example feat " +
		"feature feb february fix fy hotfix issue issues iteration jan january jul july jun june level mar march may milestone mr " +
		"nov november oct october option page part patch phase pr pull rc release rev revert round sep sept september sprint " +
		"stage step take temp tier tmp top try ver version wave week wip "

	// products have versions. In capitals, and with a larger number, they may be a key.
	products = " amd angular apache arm bert bun centos claude cuda debian deno django dotnet electron ember es eslint expo fedora flask " +
		"gcc gemini gemma glm go gpt gradle grok html http ie ios ipad iphone java jdk jest jre kimi laravel llama llvm lts macos " +
		"mit mongo mpeg mui mysql net next nextjs node nuxt oauth opus pg phi php pixel pnpm postgres py python qt qwen rails " +
		"react redis rhel rn ruby rust scala sdk sonnet spring ssl svelte swift tls ts ubuntu usb vite vitest vue webpack wifi " +
		"xcode yarn zod "

	// ordinary are words that come before a number, and are a key only in capitals.
	ordinary = " about add after agent align all allow and apply at avoid back base before block bot bump by cap case catch change check " +
		"cherry chore clean cleanup close closes col create cut debug delete deploy disable do drop dry edit enable error errors " +
		"exp experiment first fixes fixed for fork from gen get gh group half handle hide idea improve in into is item job just " +
		"keep lab last lesson limit line lint make max merge migrate migration min misc mock module more move my new no not note " +
		"num of old on one only or over pass pick pin plan poc port post put raise read rebase redo reduce refactor remove rename " +
		"repro resolve retry return review row run save scratch see send session set show size skip slice spike split start stash " +
		"status sub support sync tab tag tests the ticket to trial try turn two undo unit up update upgrade use user wait was " +
		"with work worker worktree wt year "

	// areas name a part of a product as often as a team.
	areas = " api app auth bug ci cli core css dark data db demo dev doc docs form grid home icon img lib list load log logo main map " +
		"menu nav perf prod repo seo site sql task team test text ui ux view web "

	// protocols are followed by a status.
	protocols = " api err error http https status "

	// changes are kinds of change, which may come before a ticket.
	changes = " bug bugfix build chore ci docs feat feature fix hotfix perf refactor spike story style task test "

	// units make the number before them a quantity.
	units = " bit bits byte bytes char chars col cols column columns core cores day days digit digits factor fps gb hour hours item " +
		"items kb level line lines mb min mins minute minutes month months ms percent player px row rows sec second seconds star " +
		"stars step steps tier times user users way week weeks year years "

	// symptoms make the number before them a status.
	symptoms = " bug code error errors fix handling loop page pages redirect redirects response responses retry status "

	// wellKnown are statuses, sizes and ports.
	wellKnown = " 32 64 100 128 200 201 204 256 301 302 304 307 308 360 365 400 401 403 404 405 409 410 413 422 429 443 500 502 503 504 " +
		"512 1000 1024 2048 3000 4096 5000 8000 8080 "

	// bots name their branches after a package's version.
	bots = " backport dependabot depfu greenkeeper mergify pyup release-please renovate snyk whitesource "
)

func has(list, word string) bool {
	return word != "" && strings.Contains(list, " "+word+" ")
}
