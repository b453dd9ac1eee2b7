#!/bin/sh
# Shows that the property test can fail. It is built without the reconciling step,
# so that an erasure acts only where and when it is ordered, and must then find a leak.
# usage: scripts/unreconciled.sh [SEEDS]
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
reconcile=internal/store/diary/eraser_reconcile.go
courier=internal/store/diary/diary_courier.go
sed 's/d.isBehind() && (wait || !d.repo.UpkeepIsBusy())/d.isBehind() \&\& wait/' "$reconcile" >"$work/${reconcile##*/}"
sed 's/tip, book, err := c.reconcile(ctx, exposure)/own, err := c.ownLog(); tip, book := own.tip, c.shelf.Rules.Orders(ctx)/' \
	"$courier" >"$work/${courier##*/}"
for file in "$reconcile" "$courier"; do
	! cmp -s "$file" "$work/${file##*/}" || { echo "$0 no longer fits $file" >&2 && exit 1; }
done
printf '{"Replace": {"%s": "%s", "%s": "%s"}}' \
	"$reconcile" "$work/${reconcile##*/}" "$courier" "$work/${courier##*/}" >"$work/overlay.json"

go test -overlay "$work/overlay.json" ./cmd/git-diary -run OrdersHold -timeout 2h -seeds "${1:-20}" >"$work/log" || true
leaks=$(grep -c 'Messages:.*has pushed to' "$work/log") || { tail -n 20 "$work/log" && exit 1; }
echo "Without the reconciling step, $leaks of ${1:-20} seeds push what was ruled out."
