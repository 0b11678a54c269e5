//! The control-flow graph of one method, constructor, initializer or lambda.
//!
//! A step is one thing that happens, such as the evaluation of one expression. A branch leads to one
//! step for "true" and one for "false", and any call may lead to a handler. A `finally` block is
//! copied onto each way out of its `try`, so one node of the tree can have several steps.

use super::lists::Lists;
use crate::java::{Kind, Node, Role, is_logging};

/// Nested `finally` blocks multiply. A method of a thousand lines has about ten thousand steps.
const MAX_STEPS: usize = 20_000;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Step<'t> {
    /// Only leads on.
    Join,
    /// The function returns.
    Exit,
    /// An exception leaves the function.
    Escape,
    /// A statement starts.
    Begin(Node<'t>),
    /// An expression has its value, a variable is declared, or a statement has run to its end.
    Done(Node<'t>),
    /// A condition came out like this. For a for-each loop it is whether there is another element,
    /// and for a `case` label or a `switch` whether a label matched.
    Assume(Node<'t>, bool),
    /// This call, `new` or `throw` statement throws.
    Throws(Node<'t>),
}

pub(super) struct Graph<'t> {
    pub steps: Vec<Step<'t>>,
    pub successors: Lists,
    /// Only those that can be reached from the entry.
    pub predecessors: Lists,
    /// The steps that can be reached, each after those that lead to it, loops aside.
    pub by_order: Vec<usize>,
    /// Each step's position in that order.
    pub order: Vec<usize>,
}

pub(super) const ENTRY: usize = 0;
pub(super) const EXIT: usize = 1;
const ESCAPE: usize = 2;

/// A construct that a jump or an exception can leave or land in.
#[derive(Clone, Copy)]
enum Frame<'t> {
    Target { statement: Node<'t>, on_break: usize, on_continue: Option<usize> },
    Catches { handler: usize, catches_all: bool },
    Finally { block: Node<'t>, on_exception: usize },
}

struct Builder<'t> {
    steps: Vec<Step<'t>>,
    edges: Vec<(usize, usize)>,
    /// The step that the next one follows. `None` in code that cannot be reached.
    at: Option<usize>,
    frames: Vec<Frame<'t>>,
}

impl<'t> Graph<'t> {
    /// `None` if it would be too large.
    pub fn of(body: Node<'t>) -> Option<Self> {
        // About every second node of a body is a step.
        let expected = MAX_STEPS.min(body.indices().len());
        let (steps, edges) = (Vec::with_capacity(expected), Vec::with_capacity(expected));
        let mut builder = Builder { steps, edges, at: Some(ENTRY), frames: Vec::new() };
        builder.steps.extend([Step::Join, Step::Exit, Step::Escape]);
        builder.run(body);
        builder.go_to(EXIT);
        (!builder.is_full()).then(|| Self::ordered(builder.steps, builder.edges))
    }

    /// Reverse post-order, in which the solver needs the fewest rounds.
    fn ordered(steps: Vec<Step<'t>>, edges: Vec<(usize, usize)>) -> Self {
        let (count, successors) = (steps.len(), Lists::of(steps.len(), &edges));
        let (mut arrivals, mut by_order) = (Vec::with_capacity(edges.len()), Vec::with_capacity(count));
        let (mut path, mut is_seen) = (Vec::with_capacity(count), vec![false; count]);
        path.push((ENTRY, &successors[ENTRY]));
        while let Some((step, left)) = path.last_mut() {
            // The last successor first, which puts a loop's body before what follows the loop.
            let Some(&next) = left.split_off_last() else {
                by_order.push(*step);
                path.pop();
                continue;
            };
            arrivals.push((next, *step));
            if !std::mem::replace(&mut is_seen[next], true) {
                path.push((next, &successors[next]));
            }
        }
        by_order.reverse();
        let mut order = vec![0; count];
        by_order.iter().enumerate().for_each(|(position, step)| order[*step] = position);
        Self { steps, predecessors: Lists::of(count, &arrivals), successors, by_order, order }
    }
}

impl<'t> Builder<'t> {
    fn is_full(&self) -> bool {
        self.steps.len() > MAX_STEPS
    }

    fn detached(&mut self, step: Step<'t>) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }

    fn join(&mut self) -> usize {
        self.detached(Step::Join)
    }

    fn link(&mut self, to: usize) {
        self.edges.extend(self.at.map(|from| (from, to)));
    }

    fn go_to(&mut self, to: usize) {
        self.link(to);
        self.at = None;
    }

    fn enter(&mut self, step: usize) {
        self.link(step);
        self.at = Some(step);
    }

    fn push(&mut self, step: Step<'t>) {
        let step = self.detached(step);
        self.enter(step);
    }

    /// Adds a way to `to` through `step`, and stays where it is.
    fn fork(&mut self, step: Step<'t>, to: usize) {
        let from = self.at;
        self.push(step);
        self.link(to);
        self.at = from;
    }

    fn run_child(&mut self, node: Node<'t>, role: Role) {
        node.child(role).into_iter().for_each(|child| self.run(child));
    }

    fn within(&mut self, frame: Frame<'t>, build: impl FnOnce(&mut Self)) {
        self.frames.push(frame);
        build(self);
        self.frames.pop();
    }

    fn run(&mut self, node: Node<'t>) {
        if self.is_full() || node.kind().is_type() {
            return;
        }
        if node.kind().is_statement() || node.kind() == Kind::Switch {
            self.push(Step::Begin(node));
        }
        match node.kind() {
            Kind::If | Kind::Ternary => self.choose(node),
            Kind::Binary if matches!(node.operator(), "&&" | "||") => {
                let after = self.join();
                self.branch(node, after, after);
                self.at = Some(after);
            }
            Kind::While | Kind::For | Kind::ForEach => self.repeat(node),
            Kind::Switch => self.switch(node),
            Kind::Try => self.attempt(node),
            Kind::Labeled => {
                let on_break = self.join();
                self.within(Frame::Target { statement: node, on_break, on_continue: None }, |builder| {
                    node.parts().last().into_iter().for_each(|body| builder.run(body));
                });
                self.enter(on_break);
            }
            Kind::Assert => {
                let (holds, fails) = (self.join(), self.join());
                node.parts().take(1).for_each(|condition| self.branch(condition, holds, fails));
                self.at = Some(holds);
            }
            Kind::Return | Kind::Throw | Kind::Jump => return self.leave(node),
            Kind::Assignment => {
                // A plain variable is written here, and not read.
                match node.child(Role::Left).filter(|_| node.operator() == "=") {
                    Some(target) => self.operands(target),
                    None => self.run_child(node, Role::Left),
                }
                self.run_child(node, Role::Right);
            }
            Kind::Call | Kind::New | Kind::ConstructorCall => {
                self.operands(node);
                if !is_logging(node) {
                    self.may_throw(Step::Throws(node));
                }
            }
            Kind::Name if !node.is_expression() => return,
            Kind::Modifiers | Kind::TypeArguments | Kind::SwitchLabel => return,
            // Their code runs at another time, and has a graph of its own.
            Kind::Lambda | Kind::ClassBody | Kind::Class | Kind::Interface => {}
            _ => self.operands(node),
        }
        self.push(Step::Done(node));
    }

    fn operands(&mut self, node: Node<'t>) {
        node.parts().for_each(|part| self.run(part));
    }

    /// Evaluates a condition, and goes on at one of two steps.
    fn branch(&mut self, condition: Node<'t>, if_true: usize, if_false: usize) {
        let condition = condition.without_parentheses();
        let operand = |role| condition.child(role).unwrap_or(condition);
        match condition.operator() {
            "!" => self.branch(operand(Role::Value), if_false, if_true),
            operator @ ("&&" | "||") => {
                let second = self.join();
                let (yes, no) = if operator == "&&" { (second, if_false) } else { (if_true, second) };
                self.branch(operand(Role::Left), yes, no);
                self.at = Some(second);
                self.branch(operand(Role::Right), if_true, if_false);
            }
            _ if condition.kind() == Kind::Boolean => {
                self.go_to(if condition.text() == "true" { if_true } else { if_false })
            }
            _ => {
                self.run(condition);
                self.decide(condition, if_true, if_false);
            }
        }
    }

    fn decide(&mut self, condition: Node<'t>, if_true: usize, if_false: usize) {
        self.fork(Step::Assume(condition, true), if_true);
        self.fork(Step::Assume(condition, false), if_false);
        self.at = None;
    }

    fn branch_on(&mut self, node: Node<'t>, if_true: usize, if_false: usize) {
        match node.child(Role::Condition) {
            Some(condition) => self.branch(condition, if_true, if_false),
            None => self.go_to(if_true),
        }
    }

    fn choose(&mut self, node: Node<'t>) {
        let [yes, no, after] = [(); 3].map(|()| self.join());
        self.branch_on(node, yes, no);
        for (start, role) in [(yes, Role::Then), (no, Role::Else)] {
            self.at = Some(start);
            self.run_child(node, role);
            self.go_to(after);
        }
        self.at = Some(after);
    }

    fn repeat(&mut self, node: Node<'t>) {
        let (mut semicolons, mut updates) = (0, Vec::new());
        for child in node.children().filter(|_| node.kind() == Kind::For) {
            match child.kind() {
                Kind::Token => semicolons += usize::from(child.text() == ";"),
                _ if matches!(child.role(), Role::Body | Role::Condition) => {}
                _ if semicolons > 0 => updates.push(child),
                kind => {
                    self.run(child);
                    semicolons += usize::from(kind == Kind::Local);
                }
            }
        }
        self.run_child(node, Role::Value);
        let [test, body, next, after] = [(); 4].map(|()| self.join());
        self.go_to(if node.keyword() == "do" { body } else { test });
        self.at = Some(test);
        match node.kind() {
            Kind::ForEach => self.decide(node, body, after),
            _ => self.branch_on(node, body, after),
        }
        self.at = Some(body);
        let frame = Frame::Target { statement: node, on_break: after, on_continue: Some(next) };
        self.within(frame, |builder| builder.run_child(node, Role::Body));
        self.enter(next);
        updates.into_iter().for_each(|update| self.run(update));
        self.go_to(test);
        self.at = Some(after);
    }

    fn switch(&mut self, node: Node<'t>) {
        self.run_child(node, Role::Condition);
        let (dispatch, after) = (self.at.take(), self.join());
        let cases = || node.child(Role::Body).into_iter().flat_map(Node::parts);
        let labels = |case: Node<'t>| case.parts().filter(|part| part.kind() == Kind::SwitchLabel);
        self.within(Frame::Target { statement: node, on_break: after, on_continue: None }, |builder| {
            for case in cases() {
                let start = builder.join();
                builder.go_to(start);
                builder.at = dispatch;
                labels(case).for_each(|label| builder.fork(Step::Assume(label, true), start));
                builder.at = Some(start);
                builder.operands(case);
                if case.kind() == Kind::SwitchRule {
                    builder.go_to(after);
                }
            }
        });
        self.go_to(after);
        let is_statement =
            matches!(node.parent_kind(), Kind::Block | Kind::SwitchGroup | Kind::Labeled | Kind::If);
        if is_statement
            && cases().flat_map(labels).flat_map(Node::leaves).all(|word| word.text() != "default")
        {
            self.at = dispatch;
            self.fork(Step::Assume(node, false), after);
        }
        self.at = Some(after);
    }

    fn attempt(&mut self, node: Node<'t>) {
        let Some(block) = node.child_of_kind(Kind::Finally).and_then(|last| last.child_of_kind(Kind::Block))
        else {
            return self.attempt_and_catch(node);
        };
        let on_exception = self.join();
        self.within(Frame::Finally { block, on_exception }, |builder| builder.attempt_and_catch(node));
        let normal = self.at.replace(on_exception);
        self.run(block);
        self.may_throw(Step::Join);
        self.at = normal;
        self.run(block);
    }

    fn attempt_and_catch(&mut self, node: Node<'t>) {
        let clauses = || node.parts().filter(|part| part.kind() == Kind::Catch);
        let caught = clauses().filter_map(|clause| clause.child_of_kind(Kind::CatchParameter));
        let catches_all =
            caught.flat_map(Node::leaves).any(|name| matches!(name.text(), "Exception" | "Throwable"));
        let (handler, after) = (self.join(), self.join());
        self.within(Frame::Catches { handler, catches_all }, |builder| {
            builder.run_child(node, Role::Resources);
            builder.run_child(node, Role::Body);
        });
        for clause in clauses() {
            self.go_to(after);
            self.at = Some(handler);
            self.push(Step::Begin(clause));
            self.run_child(clause, Role::Body);
        }
        self.enter(after);
    }

    /// Which exceptions a call throws is mostly unknown, so each may reach every handler around it.
    fn may_throw(&mut self, step: Step<'t>) {
        let from = self.at;
        self.push(step);
        let (thrower, edges) = (self.steps.len() - 1, &mut self.edges);
        let is_stopped = self.frames.iter().rev().any(|frame| match *frame {
            Frame::Target { .. } => false,
            Frame::Catches { handler, catches_all } => (edges.push((thrower, handler)), catches_all).1,
            Frame::Finally { on_exception, .. } => (edges.push((thrower, on_exception)), true).1,
        });
        edges.extend((!is_stopped).then_some((thrower, ESCAPE)));
        self.at = from;
    }

    fn leave(&mut self, node: Node<'t>) {
        self.operands(node);
        self.push(Step::Done(node));
        if node.kind() == Kind::Throw {
            self.may_throw(Step::Throws(node));
            self.at = None;
            return;
        }
        let (depth, target) = self.target_of(node).unwrap_or((0, EXIT));
        let left = self.frames.split_off(depth);
        for (position, frame) in left.iter().enumerate().rev() {
            if let Frame::Finally { block, .. } = frame {
                self.frames.extend(&left[..position]);
                self.run(*block);
                self.frames.truncate(depth);
            }
        }
        self.frames.extend(left);
        self.go_to(target);
    }

    /// How many frames a `break`, `continue` or `yield` stays in, and the step that it goes to.
    fn target_of(&self, jump: Node<'t>) -> Option<(usize, usize)> {
        let name = |node: Node<'t>| node.child_of_kind(Kind::Name).map(Node::text);
        let label_of = |node: Node<'t>| name(Some(node).filter(|node| node.kind() == Kind::Labeled)?);
        self.frames.iter().enumerate().rev().find_map(|(depth, frame)| {
            let Frame::Target { statement, on_break, on_continue } = *frame else { return None };
            let target = match (jump.keyword(), name(jump)) {
                ("yield", _) => (statement.kind() == Kind::Switch).then_some(on_break),
                ("break", label) => (label_of(statement) == label).then_some(on_break),
                ("continue", None) => on_continue,
                ("continue", label) => on_continue.filter(|_| statement.parent().and_then(label_of) == label),
                _ => None,
            };
            Some((depth + 1, target?))
        })
    }
}
