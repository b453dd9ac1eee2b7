package ticket

import "strings"

// Each list is in lower case, with a space on both sides of each word. Constants cost a hook nothing.
const (
	// standards are never a key, in any case.
	standards = " adr aes agpl ansi ascii bcp bip bsd cc cifar covid cp crc cve cwe din ecma ed eip epsg erc fips gfdl ghsa gmt gpl hmac " +
		"hs icd iec ieee ipv iso jep jsr koi latin lgpl md mpl nfr nist ora owasp pep pkcs rfc rsa rtx rustsec secp sha sku soc " +
		"ucs utc utf vgg wcag wgs win windows yolo "

	// counted are what people number, or date.
	counted = " alpha apr april attempt aug august backport backup batch beta bugfix build chapter copy day dec december demo draft " +
		"example feat feature feb february fix fy hotfix issue issues iteration jan january jul july jun june level mar march may " +
		"milestone mr nov november oct october option page part patch phase pr pull rc release rev revert round sep sept " +
		"september sprint stage step take temp tier tmp todo top try ver version wave week wip "

	// products have versions. In capitals, and with a larger number, they may be a key.
	products = " amd angular apache arm base bert big bun centos claude csv cuda ddr debian deno django dotnet electron ember es eslint " +
		"esp expo fedora flask fp fr ga gcc gemini gemma gfx ghc glm go gpt gradle grok gtk hls html http ie int ios ipad iphone " +
		"java jdk jest jre json jwt kimi laravel lit llama llvm lts lua macos mit mongo mp mpeg mui mysql net next nextjs node " +
		"nuxt nx oauth opus otp pci pdf pg phi php pixel png pnpm postgres py python qt qwen rails react redis rhel rn rpi rs " +
		"ruby rust scala sd sdk sdl sm smb sonnet spring ssh ssl svelte swift tls ts ubuntu usb uv vite vitest vue webpack wifi " +
		"xcode xml yarn zig zod "

	// ordinary are words that come before a number, and are a key only in capitals.
	ordinary = " about add after agent align all allow alt and apply at avoid back bar base before block bot bump by cap case catch " +
		"change check cherry chore clean cleanup close closes col cors create cut debug delete deploy devin disable do drop dry " +
		"edit enable err error errors ex exit exp experiment first fixed fixes foo for fork from gen get gh group half handle " +
		"hide hw idea improve in into is item job jules just keep lab last lec leet lesson limit line lint make max merge migrate " +
		"migration min misc mock module more move mvp my new no not note num of old on one only oom opt or over pass pick pin " +
		"plan poc port post put raise read rebase redo reduce refactor remove rename repro resolve retry return review rnd row " +
		"run save scratch see send session set show size skip slice spike split start stash status sub support sync tab tag test " +
		"tests the ticket to trial try turn tut two undo unit up update upgrade use user var wait was with wk work worker " +
		"worktree wt year "

	// areas name a part of a product as often as a team.
	areas = " api app auth bug ci cli core css dark data db dev doc docs form grid home icon img lib list load log logo main map menu " +
		"nav perf prod repo seo site sql task team text ui ux view web "

	// protocols are followed by a status or a key's size.
	protocols = " api err error es http https ps status "

	// changes are kinds of change, which may come before a ticket.
	changes = " bug bugfix build chore ci docs feat feature fix hotfix perf refactor spike story style task test "

	// units make the number before them a quantity.
	units = " bit bits byte bytes char chars col cols column columns core cores day days digit digits factor fps gb hour hours item " +
		"items kb level line lines mb min mins minute minutes month months ms off percent player px row rows sec second seconds " +
		"star stars step steps tier times user users way week weeks year years "

	// symptoms make the number before them a status.
	symptoms = " bug code error errors handling loop page pages redirect redirects response responses retry status "

	// wellKnown are statuses, sizes and ports.
	wellKnown = " 32 64 100 128 200 201 204 256 301 302 304 307 308 360 365 400 401 403 404 405 409 410 413 422 429 443 500 502 503 504 " +
		"512 720 1000 1024 1080 2048 3000 4096 5000 8000 8080 "

	// bots are folders of branches that are named after a package's version, or at random.
	bots = " backport bump conductor dependabot depfu deps greenkeeper mergify pyup release-please renovate snyk upgrade whitesource "
)

func has(list, word string) bool {
	return word != "" && strings.Contains(list, " "+word+" ")
}
