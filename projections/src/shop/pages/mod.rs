//! The buyer's pages: what goes into the outlet of the site's layout. They need no script.

mod checkout;
mod order;
mod products;

use std::sync::LazyLock;

use daybook_domain::{
    Site, Version,
    media::Media,
    settings::Settings,
    shop::{Line, Money, Part, Shop, Totals, field},
};
use minijinja::{Environment, Value, value::Serde};
use serde::Serialize;
use serde_json::{Value as Json, json};

pub use checkout::{CheckoutForm, Priced, cart, checkout};
pub(crate) use order::how_to_pay;
pub use order::order;
pub(crate) use products::buy_form;
pub use products::catalogue;

use crate::{render::written_amount, routes::Supplied};

pub(crate) const STYLE: &str = concat!("<style>", include_str!("shop.css"), "</style>");

static TEMPLATES: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    macro_rules! add {
        ($($name:literal),*) => {$(
            environment.add_template($name, include_str!($name)).expect("the shop's own templates are valid");
        )*};
    }
    add!("buy.html", "cart.html", "catalogue.html", "checkout.html", "message.html", "order.html", "summary.html");
    environment
});

/// Every value is escaped but `summary`, which is another template's output.
fn fill(template: &str, values: &Json, summary: Option<String>) -> String {
    let context =
        minijinja::context! { it => Value::from(Serde(values)), summary => summary.map(Value::from_safe_string) };
    let filled = TEMPLATES.get_template(template).and_then(|template| template.render(context));
    filled.unwrap_or_else(|error| {
        tracing::error!(%error, template, "a page of the shop could not be made");
        "<p>This page cannot be shown.</p>".to_owned()
    })
}

fn page(title: impl Into<String>, template: &str, values: &Json, summary: Option<String>) -> Supplied {
    Supplied {
        title: title.into(),
        html: format!("{STYLE}<div class=\"shop\">{}</div>", fill(template, values, summary)),
    }
}

pub fn message(title: &str, text: &str) -> Supplied {
    page(title, "message.html", &json!({ "title": title, "text": text }), None)
}

/// Writes amounts as the site's language does.
pub(crate) struct Wording(Option<String>);

impl Wording {
    pub fn of(site: &Site) -> Wording {
        Wording(Settings::of(site, Version::Live).language().map(str::to_owned))
    }

    pub fn money(&self, amount: Money) -> String {
        // No amount has more than 13 digits, so a float holds and prints it exactly.
        written_amount(amount.to_string().parse().unwrap_or_default(), amount.currency.code(), self.0.as_deref())
    }
}

#[derive(Serialize)]
pub(crate) struct Sum {
    pub label: String,
    pub amount: String,
    is_total: bool,
}

/// The rows beneath an order's lines.
pub(crate) fn sums(wording: &Wording, totals: &Totals) -> Vec<Sum> {
    let sum = |label: &str, amount: Money| {
        (!amount.is_zero()).then(|| Sum { label: label.to_owned(), amount: wording.money(amount), is_total: false })
    };
    let discount = totals.code.as_ref().and_then(|code| sum(&format!("Discount ({code})"), totals.discount));
    let parts = [
        discount.map(|row| Sum { amount: format!("−{}", row.amount), ..row }),
        sum("Shipping", totals.shipping),
        sum("Tax", totals.tax).filter(|_| totals.tax_added),
    ];
    let subtotal = sum("Subtotal", totals.subtotal).filter(|_| parts.iter().any(Option::is_some));
    let total = Sum { label: "Total".to_owned(), amount: wording.money(totals.total), is_total: true };
    let included = sum("Includes tax of", totals.tax).filter(|_| !totals.tax_added);
    [subtotal].into_iter().chain(parts).chain([Some(total), included]).flatten().collect()
}

/// The address and the picture of a live product.
fn appearance(shop: &Shop<'_>, id: daybook_domain::DocumentId) -> Json {
    let Some(entry) = daybook_domain::content::Entry::get(shop.site, Version::Live, id) else { return json!({}) };
    let image = shop.record(Part::Products, entry.document).get(field::IMAGE);
    let image = image.and_then(|image| Media::get(shop.site, image.as_reference()?, Version::Live));
    json!({
        "url": entry.path(shop.collection(Part::Products)).map(|path| daybook_domain::SiteUrl::encode(&path).to_string()),
        "image": image.map(|image| image.path_in(Version::Live)),
        "srcset": image.and_then(|image| image.srcset(Version::Live)),
    })
}

fn shown_line(shop: &Shop<'_>, wording: &Wording, line: &Line) -> Json {
    json!({
        "item": line.item,
        "title": line.title,
        "quantity": line.quantity,
        "price": wording.money(line.price),
        "amount": line.amount().ok().map(|amount| wording.money(amount)),
        "product": appearance(shop, line.item.product),
    })
}

fn summary(shop: &Shop<'_>, lines: &[Line], totals: &Totals) -> String {
    let wording = Wording::of(shop.site);
    let lines: Vec<Json> = lines.iter().map(|line| shown_line(shop, &wording, line)).collect();
    fill("summary.html", &json!({ "lines": lines, "sums": sums(&wording, totals) }), None)
}
