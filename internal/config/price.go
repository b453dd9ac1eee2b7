package config

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/price"
)

// What a model costs. Each key ends in a [price.Part].
var (
	_ = Define(Setting{Key: "price.*.input", Check: dollars, Help: "US dollars for a million of a model's input tokens, in place of any built-in price"})
	_ = Define(Setting{Key: "price.*.output", Check: dollars, Help: "US dollars for a million output tokens"})
	_ = Define(Setting{Key: "price.*.cacheread", Check: dollars, Help: "US dollars for a million tokens read from the cache"})
	_ = Define(Setting{Key: "price.*.cachewrite", Check: dollars, Help: "US dollars for a million tokens cached for five minutes"})
	_ = Define(Setting{Key: "price.*.cachewrite1h", Check: dollars, Help: "US dollars for a million tokens cached for an hour"})
	_ = Define(Setting{Key: "price.*.websearch", Check: dollars, Help: "US dollars for a thousand web searches"})
	_ = Define(Setting{Key: "price.*.fast", Check: factor, Help: "What fast mode, or the priority tier, multiplies the price of tokens by"})
	_ = Define(Setting{Key: "price.*.ultrafast", Check: factor, Help: "What the ultrafast tier multiplies it by"})
	_ = Define(Setting{Key: "price.*.flex", Check: factor, Help: "What the flex tier multiplies it by"})
)

// Prices returns the built-in prices with the user's over them. A model with a
// bad setting has no price, and [Config.CheckPrices] says why.
func (c *Config) Prices() *price.Table {
	overrides, _ := c.priceOverrides()
	return price.New(overrides...)
}

// CheckPrices refuses a price that was mistyped in the file.
func (c *Config) CheckPrices() error {
	if _, err := c.priceOverrides(); err != nil {
		return fmt.Errorf("in %s, %w", c.File, err)
	}
	return nil
}

func (c *Config) priceOverrides() (overrides []price.Override, problems error) {
	for _, pair := range c.pairs {
		section, model, name := splitKey(pair.Key)
		if section != "price" {
			continue
		}
		value, err := readPrice(pair)
		overrides = append(overrides, price.Override{Model: model, Part: price.Part(fold(name)), Value: value, Bad: err != nil})
		problems = errors.Join(problems, err)
	}
	return overrides, problems
}

func readPrice(pair Pair) (float64, error) {
	setting, err := Lookup(pair.Key)
	if err != nil {
		return 0, err
	}
	value, err := setting.Clean(pair.Value)
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(value, 64)
}

// decimal reads digits with at most one point, up to a million.
func decimal(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && strings.Trim(text, "0123456789.") == "" && number <= 1e6
}

func dollars(value string) (string, error) {
	value = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(value), "$"))
	if _, ok := decimal(value); !ok {
		return "", errors.New("use US dollars as a plain number, such as 3, 0.25, or 0 for a model that is free")
	}
	return value, nil
}

func factor(value string) (string, error) {
	value = strings.TrimSuffix(strings.ToLower(strings.TrimSpace(value)), "x")
	if number, ok := decimal(value); !ok || number == 0 {
		return "", errors.New("use a multiple of the usual price, such as 2 or 0.5")
	}
	return value, nil
}
