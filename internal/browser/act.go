package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"dogged/internal/task"
)

// elementLimit is how long a step waits for its element to appear.
const elementLimit = 15 * time.Second

// fillScript sets the value through the prototype: React replaces the field's own setter, and
// ignores a change that went through it.
const fillScript = `(field, value) => {
	if (field.isContentEditable) field.textContent = value;
	else if ("value" in field) Reflect.set(Object.getPrototypeOf(field), "value", value, field);
	else return "the element is not a field";
	if (field instanceof HTMLSelectElement && field.selectedIndex < 0) return "the list has no option with this value";
	for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));
	return "";
}`

// submitScript submits as a person would, through the form's validation and its handlers.
const submitScript = `(element) => {
	const form = element.form ?? element.closest("form");
	if (!form) return "the element is not in a form";
	const invalid = form.noValidate ? null : form.querySelector(":is(input, select, textarea):invalid");
	if (invalid) return "the field " + JSON.stringify(invalid.name) + " is not valid: " + invalid.validationMessage;
	HTMLFormElement.prototype.requestSubmit.call(form, element.type === "submit" ? element : null);
	return "";
}`

// act takes one step that plan has checked.
func act(ctx context.Context, step task.BrowserStep) error {
	if step.Action == task.BrowserGoto {
		return navigate(ctx, step.URL)
	}
	bounded, cancel := context.WithTimeout(ctx, elementLimit)
	defer cancel()
	err := actOnElement(bounded, step)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no usable element matched the selector within %s", elementLimit)
	}
	return err
}

func navigate(ctx context.Context, url string) error {
	switch navigation, err := chromedp.Call(ctx, page.Navigate, page.NavigateParams{URL: url}); {
	case err != nil:
		return err
	case navigation.IsDownload:
		return errors.New("this is a download, not a page")
	case navigation.ErrorText == "", navigation.ErrorText == "net::ERR_HTTP_RESPONSE_CODE_FAILURE": // an error status with no body
		return nil
	default:
		return errors.New(navigation.ErrorText)
	}
}

func actOnElement(ctx context.Context, step task.BrowserStep) error {
	element := chromedp.CSS(step.Selector)
	switch step.Action {
	case task.BrowserClick:
		return chromedp.Do(ctx, chromedp.Click(element))
	case task.BrowserUpload:
		return chromedp.Do(ctx, chromedp.SetUploadFiles(element, []string{step.Value}))
	case task.BrowserFill:
		return runScript(ctx, fillScript, step)
	default:
		return runScript(ctx, submitScript, step)
	}
}

// runScript calls a script with the step's element and value. The script returns what is wrong, or "".
func runScript(ctx context.Context, script string, step task.BrowserStep) error {
	if err := chromedp.Do(ctx, chromedp.WaitReady(chromedp.CSS(step.Selector))); err != nil {
		return err
	}
	arguments, err := json.Marshal([]string{step.Selector, step.Value})
	if err != nil {
		return err
	}
	call := fmt.Sprintf(`((selector, value) => (%s)(document.querySelector(selector), value))(...%s)`, script, arguments)
	problem, err := chromedp.Run(ctx, chromedp.Evaluate[string](call))
	if problem != "" {
		return errors.New(task.Clip(problem, maxExcerptLength))
	}
	return err
}
