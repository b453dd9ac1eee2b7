package wordform

import "strings"

// Weight is how much a word says about what a question is after, from 0 to 1.
func Weight(word string) float32 {
	switch {
	case lists(empty, word):
		return 0
	case lists(framing, word):
		return 0.45
	}
	return 1
}

// IsDeterminer reports whether a word is one that a noun follows.
func IsDeterminer(word string) bool { return lists("the a an my our your his her its their s", word) }

func lists(list, word string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}

// empty has the words that any question or text may have.
const empty = `a an the and or but if of to in on at by for with from as into about is are was were be been being am do does did doing done
	has have had having will would shall should can could may might must i me my we us our you your he him his she her it its they them their
	this that these those there here what which who whom whose when where why how not no so than then too very just any some
	s t d ll m re ve don didn doesn isn wasn aren weren
	왜 언제 어디 어디서 어떻게 어떤 누가 무엇 무엇을 뭐 뭘 우리 우리가 내가 그 이 저 것 거 했지 했어 했나 했나요 했더라 했었지 뭐였지 있어 있나요`

// framing has the words with which people ask, more than those that they ask about.
const framing = `kind kinds type types sort way ways thing things something anything stuff one time times ago long many much often
	mention mentioned mentions say says said talk talked discuss discussed describe describes described tell told ask asked remember
	according regarding during before after between over up out back again ever also else both other besides all each
	recent recently currently earlier previously last first new main specific particular likely actually exactly really
	happen happened happens get gets got make makes made take takes took go goes went use uses used using want wanted like think
	start started end ended work worked working find show session conversation chat decide decided`

// irregular has the forms that no stemmer joins, and the spellings of both sides of the Atlantic.
const irregular = `become became, begin began begun, bind bound, break broke broken, bring brought, build built, buy bought, catch caught,
	choose chose chosen choice, come came, decide decision, deal dealt, draw drew drawn, drive drove driven, eat ate eaten, fail failure,
	fall fell fallen, feed fed, feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
	give gave given, go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known,
	lead led, leave left, lose lost loss, make made, mean meant, meet met, override overrode overridden, overwrite overwrote overwritten,
	pay paid, rebuild rebuilt, rerun reran, rewrite rewrote rewritten, run ran, say said, see saw seen, sell sold, send sent, show shown,
	sleep slept, speak spoke spoken, spend spent, stick stuck, take took taken, teach taught, tell told, think thought, throw threw thrown,
	understand understood, undo undid undone, wake woke, win won, write wrote written,
	child children, person people, index indices, matrix matrices, analysis analyses analyze analyse, criterion criteria,
	verify verification, notify notification, describe description, subscribe subscription, convert conversion, expire expiry,
	resolve resolution, recover recovery, deliver delivery, slow slower slowest, fast faster fastest, big bigger biggest,
	large larger largest, small smaller smallest, old older oldest,
	color colour, behavior behaviour, favorite favourite, center centre, license licence, gray grey, catalog catalogue,
	initialize initialise, serialize serialise, normalize normalise, optimize optimise, authorize authorise, organize organise`

// related has the words between which a programmer's memory slips.
const related = `delete remove drop, add create introduce, fix resolve repair solve, bug fault defect, error exception failure,
	crash panic segfault, hang freeze stuck deadlock, slow latency sluggish, fast quick speed, flaky intermittent, duplicate twice double,
	choose pick decide, switch replace migrate swap, revert undo rollback, upgrade bump update, increase raise, decrease lower reduce,
	limit cap maximum, wrong incorrect, missing absent, empty blank, disable off, store save persist, fetch download, check validate verify,
	large big huge, login signin, logout signout, deploy release ship, folder directory dir, database db, repository repo,
	configuration config settings, environment env, authentication auth, dependency deps, library package, documentation docs,
	parameter argument param arg, message msg, image picture photo, email mail, timezone tz, kubernetes k8s, postgres postgresql pg,
	javascript js, typescript ts, python py, regex regexp, performance perf, memory ram, certificate cert, password passphrase`
