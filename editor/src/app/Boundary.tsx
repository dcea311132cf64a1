// Keeps a screen's failure from blanking the app. The usual cause is an upgrade that replaced the screen's script.

import { Component, type ReactNode } from "react";

import { Failed } from "../kit";

export class Boundary extends Component<{ children: ReactNode }, { error?: unknown }> {
  state: { error?: unknown } = {};

  static getDerivedStateFromError(error: unknown) {
    return { error };
  }

  render() {
    return this.state.error ? <Failed error={this.state.error} retry={() => location.reload()} /> : this.props.children;
  }
}
