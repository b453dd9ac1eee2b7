#!/bin/sh
# Shows that the property test can fail. It is built without the reconciling step,
# so that an erasure acts only where and when it is ordered, and must then find a leak.
# usage: scripts/unreconciled.sh [SEEDS]
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
sed 's/d.isBehind() && (wait || !d.repo.UpkeepIsBusy())/d.isBehind() \&\& wait/' internal/store/diary/reconcile.go >"$work/reconcile.go"
sed 's/tip, book, err := c.reconcile(ctx, exposure)/own, err := c.ownLog(); tip, book := own.tip, c.shelf.Orders(ctx)/' \
	internal/store/diary/courier.go >"$work/courier.go"
for file in reconcile.go courier.go; do
	! cmp -s "internal/store/diary/$file" "$work/$file" || { echo "$0 no longer fits $file" >&2 && exit 1; }
done
printf '{"Replace": {"internal/store/diary/reconcile.go": "%s", "internal/store/diary/courier.go": "%s"}}' \
	"$work/reconcile.go" "$work/courier.go" >"$work/overlay.json"

go test -overlay "$work/overlay.json" ./cmd/git-diary -run OrdersHold -timeout 2h -seeds "${1:-20}" >"$work/log" || true
leaks=$(grep -c 'Messages:.*has pushed to' "$work/log") || { tail -n 20 "$work/log" && exit 1; }
echo "Without the reconciling step, $leaks of ${1:-20} seeds push what was ruled out."
