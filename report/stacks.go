package report

import (
	"fmt"
	"slices"
	"sync"

	"oclproxy.example/oclproxy/registry"
	"oclproxy.example/oclproxy/report/symbols"
)

// A program with more distinct stacks than this gets none for the rest.
const mostStacks = 1 << 18

// Stacks numbers call stacks, and names their frames when they are first wanted. Its zero value is ready.
type Stacks struct {
	mu        sync.RWMutex // guards the next three
	byKey     map[string]registry.Stack
	byContent map[string]registry.Stack
	all       []keptStack

	naming  sync.Mutex // guards the rest
	modules map[string]*symbols.Module
	named   map[registry.Stack]Stack
}

type keptStack struct {
	frames Stack
	site   registry.Stack
}

// Intern gives the number of a stack that is known by a key, such as its return addresses. For a new key it asks for
// the frames, which need only a Module and an Offset: those still mean something after the module is unloaded.
func (s *Stacks) Intern(key []byte, frames func() Stack) registry.Stack {
	s.mu.RLock()
	id, known := s.byKey[string(key)]
	s.mu.RUnlock()
	if known {
		return id
	}
	stack := frames()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil || len(s.byKey) >= mostStacks {
		s.byKey = map[string]registry.Stack{}
	}
	id = s.addLocked(stack)
	s.byKey[string(key)] = id
	return id
}

func (s *Stacks) addLocked(stack Stack) registry.Stack {
	content := fmt.Sprint([]Frame(stack))
	if id, known := s.byContent[content]; known || len(stack) == 0 || len(s.all) >= mostStacks {
		return id
	}
	if s.byContent == nil {
		s.byContent = map[string]registry.Stack{}
	}
	s.all = append(s.all, keptStack{frames: stack})
	id := registry.Stack(len(s.all))
	s.byContent[content] = id
	site := s.addLocked(Stack{stack.Site()})
	s.all[id-1].site = site
	return id
}

// ForgetKeys is for when keys may have changed their meaning, as addresses do when a module is unloaded.
func (s *Stacks) ForgetKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.byKey = nil
}

func (s *Stacks) kept(id registry.Stack) keptStack {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if id == 0 || int(id) > len(s.all) {
		return keptStack{}
	}
	return s.all[id-1]
}

// Frames gives a stack as it was interned.
func (s *Stacks) Frames(id registry.Stack) Stack { return s.kept(id).frames }

// Site gives the place in the program that a stack goes through. It reads no file.
func (s *Stacks) Site(id registry.Stack) Site {
	site := s.kept(id).site
	return stackSite{site, s.kept(site).frames}
}

type stackSite struct {
	id     registry.Stack
	frames Stack
}

func (s stackSite) Key() uintptr { return uintptr(s.id) }

func (s stackSite) String() string {
	if len(s.frames) == 0 {
		return "an unknown place"
	}
	return s.frames[0].String()
}

// Named gives a stack with all that the modules' symbols and debug information say. It ends at main.
func (s *Stacks) Named(id registry.Stack) Stack {
	s.naming.Lock()
	defer s.naming.Unlock()
	if stack, known := s.named[id]; known || id == 0 {
		return stack
	}
	if s.named == nil {
		s.named, s.modules = map[registry.Stack]Stack{}, map[string]*symbols.Module{}
	}
	var stack Stack
	for _, frame := range s.kept(id).frames {
		if stack = append(stack, s.nameLocked(frame)...); stack[len(stack)-1].Function == "main" && frame.Module != "" {
			break
		}
	}
	s.named[id] = slices.Clip(stack)
	return s.named[id]
}

func (s *Stacks) nameLocked(frame Frame) (frames []Frame) {
	if frame.Module == "" || frame.File != "" {
		return []Frame{frame}
	}
	if s.modules[frame.Module] == nil {
		s.modules[frame.Module] = symbols.Open(frame.Module)
	}
	for _, place := range s.modules[frame.Module].Places(frame.Offset) {
		frames = append(frames, Frame{place.Function, place.File, place.Line, frame.Module, frame.Offset})
	}
	return frames
}
