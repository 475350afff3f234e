//! The receiver of a method call, which the guards must see without taking it.

use proc_macro2::{Ident, TokenStream};
use quote::quote_spanned;
use syn::ExprMethodCall;

use super::check::{Expander, Input};
use super::place::{self, Hoisted};
use crate::expr::bare;
use crate::tokens::{local, located_at};

/// Makes `input` a view of the receiver, and gives the call of the method with `arguments`.
pub(super) fn call(
    expander: &Expander,
    call: &ExprMethodCall,
    input: &mut Input,
    arguments: &[Ident],
    hoisted: &mut Hoisted,
) -> TokenStream {
    let (p, ty) = (&expander.arm.private, local("ty", 0));
    let receiver = bare(&call.receiver);
    let is_place = place::is_place(receiver);
    let (borrowed, called, tell_temporary) = if is_place {
        let place = place::stabilize(p, receiver, hoisted);
        (code!(&#place), place, None)
    } else {
        let temporary = hoisted.part(code!(&mut #p::Temporary::new(#receiver)));
        let called = match expander.reads_again(&input.variable) {
            true => code!(#temporary.lend().get()),
            false => code!(#temporary.give().get()),
        };
        let tell = code!(#temporary.is_taken_as(&mode););
        (code!(#temporary.value()), called, Some(tell))
    };
    let behind = |borrowed| code!(#p::Behind::new(#borrowed).pointee().pointee().pointee().get());
    let viewed = behind(borrowed.clone());
    if let Some(read) = expander.read_again(&input.variable).filter(|_| is_place) {
        let again =
            behind(code!(#p::if_the_output_borrows_self_then_read_self_in_old!(#read #called)));
        input.later_view = Some(code!(mode.view(#again).get()));
    }
    input.kept = match is_place {
        true => code!(&mode.keep(#viewed)),
        false => code!(&#p::Fleeting(#viewed)),
    };
    input.view = Some(code!(mode.view(#viewed).get()));
    input.may_change = true;

    // The mode comes before the arguments, whose types may follow from the type of the receiver.
    let span = located_at(&call.method);
    let mode = quote_spanned!(span=> #p::Receiver::new(#viewed, #ty).mode());
    hoisted.push(code!(()), code!({ mode = #mode; #tell_temporary }));

    let (method, turbofish) = (&call.method, &call.turbofish);
    quote_spanned! {span=>
        match { let direct = #p::Direct::new(#borrowed, #viewed, #ty).get(); direct } {
            #p::Some(receiver) => function(receiver, #(#arguments),*),
            #p::None => output.pass(#called.#method #turbofish(#(#arguments),*)),
        }
    }
}

/// Takes a result's `self` and the receiver's place, and gives `&place` as if it stood at that `self`.
pub(crate) fn borrow_again(input: TokenStream) -> TokenStream {
    let mut tokens = input.into_iter();
    let span = located_at(&tokens.next());
    let place = TokenStream::from_iter(tokens);
    quote_spanned!(span=> &(#place))
}
