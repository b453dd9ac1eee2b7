package crypt_test

import (
	"fmt"
	"log"

	"github.com/git-diary/git-diary/crypt"
)

func Example() {
	key, err := crypt.Generate("Alice", "alice@example.com")
	if err != nil {
		log.Fatal(err)
	}
	message, _ := key.Encrypt([]byte("Coupons never stack"))
	text, err := crypt.Decrypt(message, key)
	fmt.Println(string(text), err)

	signature, _ := key.Sign(text)
	_, err = crypt.Verify([]byte("Coupons always stack"), signature, key)
	fmt.Println(err)
	// Output:
	// Coupons never stack <nil>
	// the signature does not match
}
