//! A cart. The buyer's browser keeps it, so it holds only choices and never a price.

use std::fmt;

use daybook_domain::{
    Refusal,
    shop::{Discount, Item, MAX_LINES, MAX_QUANTITY},
};

const CODE_MARK: char = '*';
const ORDER_MARK: char = '!';

/// As text, it is fit for a cookie: `item.2|item.1|*code`, or `!order`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cart {
    pub items: Vec<(Item, u32)>,
    pub code: Option<String>,
    /// The key of the order that it became, while the buyer is away to pay.
    pub order: Option<String>,
}

impl Cart {
    /// What cannot be read is left out.
    pub fn parse(text: &str) -> Cart {
        let mut cart = Cart { order: text.strip_prefix(ORDER_MARK).map(str::to_owned), ..Cart::default() };
        for part in text.split('|').take(MAX_LINES + 1) {
            let line = part.split_once('.').and_then(|(item, quantity)| item.parse().ok().zip(quantity.parse().ok()));
            match (line, part.strip_prefix(CODE_MARK)) {
                (Some((item, quantity)), _) => _ = cart.add(item, quantity),
                (_, Some(code)) => cart.code = Discount::slug(code).ok(),
                _ => {}
            }
        }
        cart
    }

    pub fn add(&mut self, item: Item, quantity: u32) -> Result<(), Refusal> {
        let held = self.items.iter().find(|(known, _)| *known == item).map_or(0, |(_, held)| *held);
        if held == 0 && self.items.len() >= MAX_LINES {
            return Err(Refusal::too_large(format!("A cart holds at most {MAX_LINES} different items.")));
        }
        self.order = None;
        self.items.extend((held == 0).then_some((item, 0)));
        self.set(item, held.saturating_add(quantity));
        Ok(())
    }

    /// For an item that it has. Zero removes it.
    pub fn set(&mut self, item: Item, quantity: u32) {
        self.items.iter_mut().filter(|(known, _)| *known == item).for_each(|line| line.1 = quantity.min(MAX_QUANTITY));
        self.items.retain(|(_, quantity)| *quantity > 0);
    }
}

impl fmt::Display for Cart {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(order) = self.order.as_ref().filter(|_| self.items.is_empty()) {
            return write!(f, "{ORDER_MARK}{order}");
        }
        let items = self.items.iter().map(|(item, quantity)| format!("{item}.{quantity}"));
        let code = self.code.iter().map(|code| format!("{CODE_MARK}{}", code.to_ascii_lowercase()));
        f.write_str(&items.chain(code).collect::<Vec<_>>().join("|"))
    }
}
