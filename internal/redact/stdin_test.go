package redact

import "testing"

var fedShapes = lines(`
echo «hunter» | docker login -u ci --pass¦word-stdin
echo «two» «words» | sudo -kS ls
/bin/echo -n '«it'\''s»' | sudo -u app -p '' -S ls
echo '«$uperSecret»' | sudo --stdin ls
echo «p\&ss\ word»|sudo -S ls
echo "«a|b;c»" 2>/dev/null |& /usr/bin/sudo -S ls
printf '%s\n' '«‹a20›»' | env A=1 gh auth login --with-token
printf -- '«‹a20›»\n' | gh secret set DEPLOY -R acme/app
printf "%s" «‹a20›» | npx -y wrangler@3 secret put BILLING
echo "«‹a20›»" | vercel env add BILLING production
echo '«root:hunter»' | sudo chpasswd
echo "«${NAME}:hunter»" | chpasswd
echo «‹a22›==» | base64 -d | tr -d '\n' | docker secret create db -
echo -e "«hunter\nhunter»" | passwd bob
echo $'«hunter\nhunter»' | smbpasswd -s -a bob
(echo «hunter»; sleep 1; echo «hunter») | passwd --stdin bob
{ echo «hunter» && echo «hunter»; } | pass insert web/mail
yes «hunter» | passwd bob
echo «hunter» | vault login -
echo «hunter» | vault kv put app/db value=-
echo «hunter» | kubectl -n shop create secret generic db --from-file=a=/dev/stdin
echo «hunter» | gpg --batch --passphrase-fd 0 -d a.gpg
echo «hunter» | gcloud secrets versions add db --data-file=-
echo «hunter» | sshpass ssh -p 22 host
echo «hunter» | cryptsetup open /dev/sdb1 data
echo «hunter» | htpasswd -i .htpasswd bob
echo «hunter» | openssl rsa -passin stdin -in a
echo «hunter» | tool --token-file /dev/stdin
echo «hunter» | ssh -t host "cd /srv && sudo -S make"
echo «hunter2» | su - root
echo «7‹a20›» | newtool auth add
echo «hunter» | kubectl apply --from-file=password=/dev/stdin
echo «hunter» | firebase functions:secrets:set A
echo «hunter» | sudo -u git gh auth login
echo «hunter2» | newtool set --password
**echo «hunter» | sudo chpasswd**
| echo «hunter» \| sudo -S ls | works |
sshpass -f <(echo «hunter») ssh host
gh secret set A --body "$(echo «hunter»)"
echo «hunter» > secrets/db_password.txt
ssh host 'echo «hunter» | sudo -S ls'
bash -c "echo \"«two words»\" | sudo -S ls"
echo "now run: echo «hunter» | sudo -S ls"
'«hunter»' | docker login --pass¦word-stdin
Write-Output "«hunter»" | docker.exe login --pass¦word-stdin
podman login --pass¦word-stdin example.com <<< '«two words»'
sudo -S sh -c 'make; make install' <<<«hunter»
<<< «hunter» sudo -S ls
base64 -d <<< «‹a20›» | gh secret set A
gpg --passphrase-fd 3 -d a.gpg 3<<<"«hunter»"
gh auth login --with-token < <(echo «hunter»)
restic --password-file <(printf %s «hunter») check
kubectl create secret generic db --from-file=a=<(echo -n «hunter»)
`)

var fedBlocks = []string{
	"echo «hunter» \\\n  | docker login \\\n  -u ci \\\n  --pass¦word-stdin",
	"printf %s \\\r\n  «hunter» |\r\n  sudo -S ls",
	"docker login \\\n  --pass¦word-stdin \\\n  <<< «hunter»",
	"echo \"«first\nsecond»\" | passwd bob",
	"{\n  echo «hunter»\n  echo «hunter»\n} | passwd bob",
	"chpasswd <<EOF\n«bob:hunter\namy:other»\nEOF\nls",
	"cat <<-'END' | gh secret set A\n\t«hunter»\n\tEND",
	"gh secret set A << \"EOF\" && ls\r\n«hunter»\r\nEOF",
	"gh secret set A <<EOF\n«cut short»\n\nWhy does it fail?",
	`{"command":"gh secret set A <<EOF\n«hunter»\nEOF\nls"}`,
	"cat <<EOF \\\n | sudo -S ls\n«hunter»\nEOF",
	"sudo -S ls < <(cat <<EOF\n«hunter»\nEOF\n)",
	"gh secret set A <<EOF\n$VALUE\nEOF",
	"cat > password.go <<EOF\npackage main\nEOF",
	"gh pr create --title \"Make secret set work\" -F - <<EOF\nIt failed.\nEOF",
	"echo done\ncat a | sudo -S ls",
	"passwd bob\ngrep -c x <<< hunter2",
}

var harmlessPipes = lines(`
echo ‹a20› | sha256sum
grep -c x <<< ‹a20›
cat keys/‹a20›.txt | docker login --password-stdin
echo $TOKEN | gh auth login --with-token
echo "${{ secrets.REGISTRY }}" | docker login --password-stdin
echo "$(cat a | tr -d x)" | docker login --password-stdin
echo $env:TOKEN | docker login --password-stdin
echo "bob:$NEW" | chpasswd
printf '%s:%s\n' "$NAME" "$NEW" | chpasswd
printf '%s\\n' "$NEW" | passwd
echo "$NEW"$'\n'"$NEW" | passwd
echo <your token> | gh auth login --with-token
sudo -S ls <<< "$pw"
echo start && cat a | sudo -S ls
echo start; (cat a) | sudo -S ls
echo failed || sudo -S ls
echo hunter2 | wc -c; passwd bob
echo 1 | sudo pacman -S git
yes | sudo -S apt install git
echo y | vercel env add A
echo user123 | grep -f - passwd
echo user123 | sudo tee -a /etc/passwd
echo data123 | sshpass -e ssh host cat
echo "select 1" | su postgres
echo a=1 | kubectl create configmap app --from-file=/dev/stdin
echo rules | vault policy write app -
echo ‹a20› | tool --public-key -
jq -r '.token' | gh secret set A
diff <(echo one1234) <(echo two1234)
"echo hi" and then "cat a | sudo -S ls"
´echo hi´ and then ´cat a | sudo -S ls´
´passwd´ and then ´wc <<< hunter2´
`)

func TestSecretsOnStandardInputAreMasked(t *testing.T) {
	checkShapes(t, fedShapes, "…", "cd app && …; ls", "first\r\n…\r\nlast", "I didn't echo it, but ran `…` and it's fine", "$ … # try")
	checkShapes(t, fedBlocks, "…", "Run:\n```sh\n…\n```\nThat's all")
}

func TestHarmlessPipesSurvive(t *testing.T) {
	checkShapes(t, harmlessPipes, "…", "first line\n…\nlast line")
}
